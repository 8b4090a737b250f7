import { type CompleteInvoice, type Party, splitIdentifier } from '#invoice';
import type { PartyFacts, RoutingFacts } from '#rail-sdk';
import type { XmlElement } from '#xml';

export function factsOfInvoice({ seller, buyer, buyer_reference }: CompleteInvoice): RoutingFacts {
  return {
    source: 'json',
    seller: modelParty(seller),
    buyer: modelParty(buyer),
    buyerReference: buyer_reference,
  };
}

function modelParty({ address, vat_id, legal_id, electronic_address }: Party): PartyFacts {
  const { scheme, value } = splitIdentifier(electronic_address ?? '');
  return {
    country: address?.country,
    vatId: vat_id,
    legalId: legal_id && splitIdentifier(legal_id).value,
    address: scheme ? { scheme, id: value } : undefined,
  };
}

/** Reads no more than routing needs, and tolerates anything: the rules judge the document afterwards. */
export function factsOfXml(root: XmlElement): RoutingFacts {
  const agreement = root.first('SupplyChainTradeTransaction/ApplicableHeaderTradeAgreement');
  if (agreement) {
    return {
      source: 'xml',
      specification: root.valueAt('ExchangedDocumentContext/GuidelineSpecifiedDocumentContextParameter/ID'),
      seller: ciiParty(agreement.first('SellerTradeParty')),
      buyer: ciiParty(agreement.first('BuyerTradeParty')),
      buyerReference: agreement.valueAt('BuyerReference'),
    };
  }
  return {
    source: 'xml',
    specification: root.valueAt('CustomizationID'),
    seller: ublParty(root.first('AccountingSupplierParty/Party')),
    buyer: ublParty(root.first('AccountingCustomerParty/Party')),
    buyerReference: root.valueAt('BuyerReference'),
  };
}

function ublParty(party: XmlElement | undefined): PartyFacts {
  return {
    country: party?.valueAt('PostalAddress/Country/IdentificationCode'),
    vatId: party
      ?.all('PartyTaxScheme')
      .find((scheme) => scheme.valueAt('TaxScheme/ID') === 'VAT')
      ?.valueAt('CompanyID'),
    legalId: party?.valueAt('PartyLegalEntity/CompanyID'),
    address: addressIn(party?.first('EndpointID')),
  };
}

function ciiParty(party: XmlElement | undefined): PartyFacts {
  return {
    country: party?.valueAt('PostalTradeAddress/CountryID'),
    vatId: party?.all('SpecifiedTaxRegistration/ID').find((id) => id.attribute('schemeID') === 'VA')?.value,
    legalId: party?.valueAt('SpecifiedLegalOrganization/ID'),
    address: addressIn(party?.first('URIUniversalCommunication/URIID')),
  };
}

function addressIn(element: XmlElement | undefined): PartyFacts['address'] {
  const scheme = element?.attribute('schemeID');
  return scheme && element?.value ? { scheme, id: element.value } : undefined;
}
