//! What all our pages share.

/// Escapes text for use between tags or in a double-quoted attribute.
pub(crate) use html_escape::encode_double_quoted_attribute as escaped;

const SHARED_STYLE: &str = include_str!("page.css");

/// All that comes before a page's content.
pub(crate) fn head(title: &str, style: &str) -> String {
    let title = escaped(title);
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{SHARED_STYLE}{style}</style>\n"
    )
}
