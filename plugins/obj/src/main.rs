//! The program that stride looks for on `PATH`.

fn main() -> anyhow::Result<()> {
    stride_format_obj::run()
}
