// Everything that a rail needs, published as `railclerk/sdk`.
export * from '#clock';
export * from '#invoice';
export * from '#xml';
export * from './contract/caps';
export * from './contract/context';
export * from './contract/credential';
export * from './contract/format';
export * from './contract/http';
export * from './contract/outcome';
export * from './contract/parcel';
export * from './contract/rail';
export * from './contract/simulator';
export * from './contract/transport';
export * from './contract/values';
export * from './simulation';
