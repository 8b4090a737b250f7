/** The reasons that the official rules let a buyer give for refusing an invoice. */
export const REFUSAL_REASONS = {
  TX_TVA_ERR: 'Wrong VAT rate',
  MONTANTTOTAL_ERR: 'Wrong total',
  CALCUL_ERR: 'Miscalculation',
  NON_CONFORME: 'A legal mention is missing',
  DOUBLON: 'This invoice was already received',
  DEST_ERR: 'Wrong recipient',
  TRANSAC_INC: 'Unknown transaction',
  EMMET_INC: 'Unknown issuer',
  CONTRAT_TERM: 'The contract has ended',
  DOUBLE_FACT: 'The supply was already invoiced',
  CMD_ERR: 'Wrong or missing order number',
  ADR_ERR: 'Wrong electronic address',
  REF_CT_ABSENT: 'A reference that the contract requires is missing',
};

/** And for disputing one. */
export const DISPUTE_REASONS = {
  ...REFUSAL_REASONS,
  COORD_BANC_ERR: 'Wrong bank details',
  DEST_INC: 'Unknown recipient',
  SIRET_ERR: 'Wrong or missing SIRET',
  CODE_ROUTAGE_ERR: 'Wrong or missing routing code',
  REF_ERR: 'Wrong reference',
  PU_ERR: 'Wrong unit price',
  REM_ERR: 'Wrong discount',
  QTE_ERR: 'Wrong quantity',
  ART_ERR: 'Wrong item',
  MODPAI_ERR: 'Wrong payment terms',
  QUALITE_ERR: 'Poor quality',
  LIVR_INCOMP: 'Incomplete delivery',
  AUTRE: 'Another reason',
};
