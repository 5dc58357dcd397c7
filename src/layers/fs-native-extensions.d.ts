declare module "fs-native-extensions" {
  export const tryLock: (fd: number, options?: { shared?: boolean }) => boolean
  export const getAttr: (fd: number, name: string) => Promise<Buffer | null>
}
