export const EXIT = { failed: 1, usage: 2 } as const;

/** Ends a command with a message and no stack. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.failed,
  ) {
    super(message);
  }
}
