//! The example plugin, built here so that the tests know where it is.

fn main() -> anyhow::Result<()> {
    stride_format_obj::run()
}
