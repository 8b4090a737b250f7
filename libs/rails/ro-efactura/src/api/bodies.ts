import type { ZodType } from 'zod';
import { parseXml, type XmlElement, XmlError } from '#rail-sdk';

/** Undefined when the bytes are not JSON of this shape. */
export function jsonIn<Body>(bytes: Buffer, shape: ZodType<Body>): Body | undefined {
  try {
    return shape.parse(JSON.parse(bytes.toString()));
  } catch {
    return undefined;
  }
}

/** Undefined when the bytes are not XML. */
export function xmlIn(bytes: Uint8Array): XmlElement | undefined {
  try {
    return parseXml(bytes).root;
  } catch (error) {
    if (error instanceof XmlError) return undefined;
    throw error;
  }
}
