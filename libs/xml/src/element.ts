export interface XmlAttribute {
  readonly name: string;
  readonly namespace: string;
  readonly value: string;
}

/** A parsed element. Names are local, so documents read the same under any namespace prefix. */
export class XmlElement {
  readonly children: XmlElement[] = [];
  /** The element's own character data, as written, without that of its descendants. */
  text = '';

  constructor(
    readonly name: string,
    readonly namespace: string,
    readonly prefix: string,
    readonly attributes: readonly XmlAttribute[],
    readonly parent: XmlElement | undefined,
    readonly line: number,
  ) {}

  /** The trimmed text. */
  get value(): string {
    return this.text.trim();
  }

  attribute(name: string): string | undefined {
    return this.attributes.find((attribute) => attribute.name === name)?.value;
  }

  /** Every element at a path of local names, such as `Party/PostalAddress`, in document order. */
  all(path: string): XmlElement[] {
    let found: XmlElement[] = [this];
    for (const step of path.split('/')) {
      found = found.flatMap((element) => element.children.filter((child) => child.name === step));
    }
    return found;
  }

  first(path: string): XmlElement | undefined {
    return this.all(path)[0];
  }

  /** The trimmed text at a path, or undefined when the element is missing or empty. */
  valueAt(path: string): string | undefined {
    return this.first(path)?.value || undefined;
  }

  /** Where a person finds this element: `/Invoice/InvoiceLine[2]/ID (line 41)`. */
  get location(): string {
    return `${this.path} (line ${this.line})`;
  }

  get path(): string {
    if (!this.parent) return `/${this.name}`;
    const namesakes = this.parent.children.filter((sibling) => sibling.name === this.name);
    const position = namesakes.length > 1 ? `[${namesakes.indexOf(this) + 1}]` : '';
    return `${this.parent.path}/${this.name}${position}`;
  }
}
