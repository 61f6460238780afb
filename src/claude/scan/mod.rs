//! Finding usage in transcripts, fast.
