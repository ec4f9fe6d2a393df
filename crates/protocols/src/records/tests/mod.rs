mod lookups;
mod oprf;
