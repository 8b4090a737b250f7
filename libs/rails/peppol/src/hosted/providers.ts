import { eInvoiceBe } from './e-invoice-be';
import type { Provider } from './provider';

/** The first is the default. */
export const PROVIDERS: readonly [Provider, ...Provider[]] = [eInvoiceBe];
