import type { Rail } from '#rail-sdk';

/** By operation: changes to a simulator's replies, for oddities that it has no fault for. */
export const rewrites = new Map<string, (reply, request) => any>();

/** The rail, with a simulator whose replies pass through {@link rewrites}. */
export const withRewrites = (rail: Rail<any>): Rail<any> => ({
  ...rail,
  async simulator(host) {
    const simulator = await rail.simulator!(host);
    const endpoints = simulator.endpoints.map((endpoint) => ({
      ...endpoint,
      async handle(request) {
        const reply = await endpoint.handle(request);
        return rewrites.get(endpoint.operation)?.(reply, request) ?? reply;
      },
    }));
    return { ...simulator, endpoints };
  },
});
