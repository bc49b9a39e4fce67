//! The standard library, embedded as text.
