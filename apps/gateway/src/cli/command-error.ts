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

/** For `.catch`, where a path that the user typed is opened. */
export function unreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return ({ code }) => {
    throw new CommandError(
      `${path} ${code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`}.`,
      EXIT.usage,
    );
  };
}
