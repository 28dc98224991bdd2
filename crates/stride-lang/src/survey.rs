//! Which files a source names, with as little work as that takes. A review asks it of every file in a repository.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

use stride_host::ReadContext;

use crate::bake::describe;
use crate::report::TextReport;
use crate::schema::{BlockKind, Type};
use crate::syntax::strings_after;

const USE: &str = "use";

/// The words that a file's name follows.
static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let properties = BlockKind::all().into_iter().flat_map(|block| block.properties);
    let keys = properties.filter(|property| matches!(property.value, Type::File)).map(|property| property.key);
    keys.chain([USE]).collect::<BTreeSet<_>>().into_iter().collect()
});

/// Asks the context for each. Names are nearly always spelled out, and only where one is not is the text run.
pub(crate) fn survey(bytes: &[u8], context: &ReadContext) {
    if spelled_out(bytes, context).is_none() {
        describe(bytes, context, &TextReport::default());
    }
}

fn spelled_out(bytes: &[u8], context: &ReadContext) -> Option<()> {
    let (mut waiting, mut used) = (vec![(context.path().to_owned(), bytes.to_owned())], BTreeSet::<PathBuf>::new());
    while let Some((holder, bytes)) = waiting.pop() {
        for (word, name) in strings_after(&context.text_of(&holder, &bytes), &WORDS)? {
            let path = holder.with_file_name(name.replace('\\', "/"));
            // That a file is missing matters no less, and asking for it has noted it.
            if word != USE {
                drop(context.load(&path));
            } else if let Ok(bytes) = context.named_file(&path)
                && used.insert(context.resolve(&path))
            {
                waiting.push((path, bytes));
            }
        }
    }
    Some(())
}
