//! Every relative link in the manual leads to a file, and every anchor to a heading.

use super::{pages, root};
use regex::Regex;
use std::fs;
use std::path::Path;

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchor that GitHub gives to a heading.
fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn resolves(page: &Path, target: &str) -> bool {
    let (file, wanted) = target.split_once('#').map_or((target, None), |(a, b)| (a, Some(b)));
    let file = if file.is_empty() { page.to_owned() } else { page.parent().unwrap().join(file) };
    file.exists()
        && wanted.is_none_or(|wanted| {
            prose(&file).lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
        })
}

#[test]
fn every_link_resolves() {
    let link = Regex::new(r"\]\(([^):]+)\)").unwrap();
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages().into_iter().chain([root().join("hardware/README.md")]) {
        for found in link.captures_iter(&prose(&page)) {
            links += 1;
            if !resolves(&page, &found[1]) {
                broken.push(format!("{}: {}", page.display(), &found[1]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(links > 200, "{links}");

    for target in ["docs/none.md", "#none", "docs/psi.md#none"] {
        assert!(!resolves(&root().join("README.md"), target), "{target}");
    }
}
