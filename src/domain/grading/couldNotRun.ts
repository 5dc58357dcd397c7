const missingRunner =
  /^\S*python[\d.]*: No module named (pytest|nose2?|tox|coverage)$|^npm (ERR!|error) (Missing script|could not determine executable)/m

/** Whether a check never reached the code under test: the shell found no such program, or there is no runner. */
export const couldNotRun = (exitCode: number | null, stderr: string): boolean =>
  exitCode === 126 || exitCode === 127 || missingRunner.test(stderr)
