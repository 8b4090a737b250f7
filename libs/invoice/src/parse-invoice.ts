import { checkDigits } from './checks/check-digits';
import { checkConsistency } from './checks/consistency';
import type { Extension } from './fields/field';
import { schemasOf } from './fields/json-schema';
import type { JsonSchema } from './fields/kinds';
import { MAX_FINDINGS, ShapeReader } from './fields/read-shape';
import { type Finding, hasErrors } from './finding';
import type { CompleteInvoice } from './model/complete';
import { Invoice } from './model/invoice';
import { completeInvoice } from './totals/complete-invoice';

export interface ParsedInvoice {
  /** Absent exactly when a finding is an error. */
  readonly invoice?: CompleteInvoice;
  /** Their paths are JSON Pointers from the invoice: `/lines/0/vat/rate`. */
  readonly findings: readonly Finding[];
}

/** Reads a caller's JSON, checks what holds on every route, and works out the amounts. */
export function parseInvoice(json: unknown, extensions: readonly Extension[] = []): ParsedInvoice {
  const reader = new ShapeReader(extensions);
  const given = reader.read(Invoice, json, '');
  // A stray key leaves the rest readable, so the later checks can still have their say.
  if (
    !given ||
    reader.findings.some(({ rule }) => rule !== 'unknown-field') ||
    reader.findings.length >= MAX_FINDINGS
  ) {
    return { findings: reader.findings };
  }

  const { invoice, findings: ofAmounts } = completeInvoice(given);
  const findings = [...reader.findings, ...checkConsistency(given), ...ofAmounts, ...checkDigits(given)];
  if (!hasErrors(findings)) return { invoice, findings: findings.slice(0, MAX_FINDINGS) };
  const errorsFirst = findings.toSorted((a, b) => Number(hasErrors([b])) - Number(hasErrors([a])));
  return { findings: errorsFirst.slice(0, MAX_FINDINGS) };
}

/** The model for OpenAPI's `components.schemas`. Its root is `ModelInvoice`. */
export function invoiceSchemas(extensions: readonly Extension[]): Record<string, JsonSchema> {
  return schemasOf(Invoice, extensions, 'Model');
}
