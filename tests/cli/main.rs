//! End-to-end tests of `lman`, in one binary so that they link once.

mod conformance;
mod support;
