/** Replaces a leading `~`, as a shell would. */
export const expandHome = (path: string, home: string): string => path.replace(/^~(?=\/|$)/, () => home)
