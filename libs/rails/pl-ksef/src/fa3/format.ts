import { type Format, hasErrors, isCleanUtf8, toCleanUtf8 } from '#rail-sdk';
import { checkRestrictions } from './checks';
import { FA3_NAMESPACE } from './form';
import { readSendFlags, SEND_OPTIONS } from './send-flags';
import { readSummary } from './summary';

export const format: Format = {
  description: `a Polish FA(3) invoice (Faktura in ${FA3_NAMESPACE})`,
  options: SEND_OPTIONS,

  accepts: ({ name, namespace }) => name === 'Faktura' && namespace === FA3_NAMESPACE,

  read(document, context) {
    const { root } = document;
    const bytes = isCleanUtf8(document) ? undefined : toCleanUtf8(document);
    const size = bytes?.length ?? Buffer.byteLength(document.source);
    const { summary, findings: unreadable } = readSummary(root);
    const { flags, carriage, findings: badOptions } = readSendFlags(root, context.options);
    const findings = [...unreadable, ...checkRestrictions(document, size, context), ...badOptions];
    if (!summary || hasErrors(badOptions)) return { findings };

    // KSeF takes two invoices of one seller for the same when their kind and number agree.
    const identity = `${root.valueAt('Fa/RodzajFaktury')} ${summary.number}`;
    return { reading: { summary, identity, details: flags, carriage, bytes }, findings };
  },
};
