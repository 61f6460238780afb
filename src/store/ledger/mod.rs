//! The report's ledger.
