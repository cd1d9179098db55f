//! Cargo builds a program only for a package that has an integration test.
