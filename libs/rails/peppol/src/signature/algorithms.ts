export const DS = 'http://www.w3.org/2000/09/xmldsig#';

export const INCLUSIVE_C14N = 'http://www.w3.org/TR/2001/REC-xml-c14n-20010315';
export const EXCLUSIVE_C14N = 'http://www.w3.org/2001/10/xml-exc-c14n#';
export const ENVELOPED = `${DS}enveloped-signature`;

export const SWA = 'http://docs.oasis-open.org/wss/oasis-wss-SwAProfile-1.1#';
export const ATTACHMENT_CONTENT = `${SWA}Attachment-Content-Signature-Transform`;

export interface Suite {
  readonly hash: string;
  readonly signature: string;
  readonly digest: string;
}

/** The only suite that Peppol allows. */
export const RSA_SHA256: Suite = {
  hash: 'sha256',
  signature: 'http://www.w3.org/2001/04/xmldsig-more#rsa-sha256',
  digest: 'http://www.w3.org/2001/04/xmlenc#sha256',
};
