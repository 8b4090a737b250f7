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
  let pointers: Map<number, string> | undefined;
  const trace = (finding: Finding): Finding => {
    pointers ??= pointersByLine(root, parseXml(xml).root, '', new Map());
    const line = Number(/\(line (\d+)\)$/.exec(finding.path)?.[1]);
    return { ...finding, path: narrowByTerm(pointers.get(line) ?? '', finding.message) };
  };
  return { document: { xml, trace }, findings };
}

function pointersByLine(
  node: TracedNode,
  element: XmlElement,
  inherited: string,
  into: Map<number, string>,
): Map<number, string> {
  const { pointer = inherited, content } = node;
  into.set(element.line, pointer);
  element.children.forEach((child, index) => pointersByLine(content[index] as XmlNode, child, pointer, into));
  return into;
}
