import type { Simulator, SimulatorHost } from '#rail-sdk';
import { AccessPoint } from './access-point';
import { startDns } from './dns';
import { hostedProvider } from './hosted';
import { Notary } from './notary';
import { Pki } from './pki';
import { smpEndpoints } from './smp';

export { arrivalOf } from './arrival';

/** The whole network in small: DNS, two SMPs, a receiving access point, their PKI, and a hosted provider. */
export async function simulateNetwork(host: SimulatorHost): Promise<{ simulator: Simulator; pki: Pki }> {
  const pki = await Pki.open(host);
  const notary = await Notary.open();
  const accessPoint = new AccessPoint(host, pki, notary);
  const provider = hostedProvider(host);
  const dns = await startDns(host);
  return {
    pki,
    simulator: {
      endpoints: [
        ...pki.endpoints,
        ...smpEndpoints(host, pki, notary),
        accessPoint.endpoint,
        ...provider.endpoints,
      ],
      listeners: { dns: dns.port },
      faults: ['duplicate_error'],
      actions: { rotate_certificate: () => pki.rotateReceiver() },
      sellerOf: (request) => (request.path === '/as4' ? accessPoint : provider).sellerOf(request),
      close: dns.close,
    },
  };
}
