mod engines;
mod generate;
mod machine;
#[cfg(feature = "native")]
mod native;
