declare module "fs-native-extensions" {
  export const tryLock: (fd: number, options?: { shared?: boolean }) => boolean
}
