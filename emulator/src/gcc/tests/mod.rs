mod engines;
mod generate;
mod machine;
