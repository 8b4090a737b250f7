/** Stands in for the rail in the sandbox, speaking its real wire protocol. */
export type SimulatorFactory = (host: unknown) => unknown;
