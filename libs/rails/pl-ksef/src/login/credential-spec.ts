import type { CredentialSpec } from '#rail-sdk';
import { isNip, nipOf, vatNumberOf } from '../identifiers';
import type { KsefCredential, LoginContext } from './credential';

const CONTEXTS = [
  { type: 'Nip', pattern: /^\d{10}$/, example: '5265877635' },
  { type: 'InternalId', pattern: /^\d{10}-\d{5}$/, example: '5265877635-00012' },
  { type: 'NipVatUe', pattern: /^\d{10}-[A-Z]{2}[0-9A-Z+*]{2,12}$/, example: '5265877635-DE123456789' },
] as const;

export const credential: CredentialSpec<KsefCredential> = {
  fields: [
    { name: 'token', label: 'KSeF token', kind: 'secret', required: true },
    {
      name: 'context_type',
      label: 'Context type',
      kind: 'choice',
      choices: CONTEXTS.map(({ type }) => type),
      help: 'Nip by default.',
    },
    {
      name: 'context_value',
      label: 'Context identifier',
      kind: 'text',
      help: "The seller's NIP by default.",
    },
  ],

  sellerId(typed) {
    const nip = nipOf(typed.replace(/[\s-]/g, '').toUpperCase());
    return isNip(nip) ? vatNumberOf(nip) : undefined;
  },

  parse(values, { seller }) {
    const form = CONTEXTS.find(({ type }) => type === (values.context_type || 'Nip'));
    if (!form) return { field: 'context_type', problem: 'Must be Nip, InternalId or NipVatUe.' };
    const context: LoginContext = { type: form.type, value: values.context_value?.trim() || nipOf(seller) };
    if (!form.pattern.test(context.value)) {
      return {
        field: 'context_value',
        problem: `A context of type ${form.type} looks like ${form.example}.`,
      };
    }
    const token = values.token?.trim();
    if (!token) return { field: 'token', problem: 'Give a KSeF token.' };
    return { credential: { context, token } };
  },

  forSandbox: (seller) => ({ token: `sandbox-${seller}` }),

  account: ({ context }) => `${context.type}:${context.value}`,
};
