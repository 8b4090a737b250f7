import { parseXml, writeXml, type XmlElement, type XmlNode } from '#xml';
import { type Finding, hasErrors } from './finding';
import { narrowByTerm } from './model/terms';

/** XML written from a JSON invoice, which remembers the field behind each element. */
export interface WrittenDocument {
  readonly xml: string;
  /** A finding on the XML, whose path ends in `(line N)`, as one on the caller's field. */
  trace(finding: Finding): Finding;
}

export interface Rendering {
  /** Absent exactly when a finding is an error. */
  readonly document?: WrittenDocument;
  /** Their paths are JSON Pointers from the invoice. */
  readonly findings: readonly Finding[];
}

export interface TracedNode extends XmlNode {
  readonly pointer?: string;
  /** For attributes that come from other fields than the element does. */
  readonly attributePointers?: Readonly<Record<string, string>>;
}

/** Notes the field that an element comes from. Its descendants share it unless they have their own. */
export function traced(pointer: string, node: XmlNode | undefined): TracedNode | undefined {
  return node && { name: node.name, attributes: node.attributes, content: node.content, pointer };
}

/** Writes the document unless one of the findings is an error. */
export function rendered(findings: readonly Finding[], build: () => XmlNode): Rendering {
  if (hasErrors(findings)) return { findings };
  const root = build();
  const xml = writeXml(root);
  let origins: Map<number, Origin> | undefined;
  const trace = (finding: Finding): Finding => {
    origins ??= originsByLine(root, parseXml(xml).root, '', new Map());
    const line = Number(/\(line (\d+)\)$/.exec(finding.path)?.[1]);
    return { ...finding, path: pointerFor(origins.get(line) ?? { pointer: '' }, finding.message) };
  };
  return { document: { xml, trace }, findings };
}

type Origin = Pick<TracedNode, 'attributePointers'> & { readonly pointer: string };

function originsByLine(
  node: TracedNode,
  element: XmlElement,
  inherited: string,
  into: Map<number, Origin>,
): Map<number, Origin> {
  const { pointer = inherited, attributePointers, content } = node;
  into.set(element.line, { pointer, attributePointers });
  element.children.forEach((child, index) => originsByLine(content[index] as XmlNode, child, pointer, into));
  return into;
}

/** A rule on an attribute fires on its element, and only its words tell: "Unit code must be…" for `unitCode`. */
function pointerFor({ pointer, attributePointers = {} }: Origin, message: string): string {
  const words = message.replaceAll(' ', '').toLowerCase();
  const named = Object.entries(attributePointers).find(([name]) =>
    words.includes(name.replace(/ID$/, '').toLowerCase()),
  );
  return named?.[1] ?? narrowByTerm(pointer, message);
}
