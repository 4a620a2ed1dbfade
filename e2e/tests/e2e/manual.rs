//! The manual against the product: its flags, fields and links. None of this needs a cluster.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use e2e::{Value, binary, read_yaml, repo_path};

const CONTROLLERS: [(&str, &str); 4] = [
    ("binder", "BindRequest"),
    ("compute-domain-controller", "ComputeDomain"),
    ("customizer-operator", "NemoCustomizer"),
    ("nim-deployment-operator", "CompoundAINimDeployment"),
];

fn page(name: &str) -> String {
    fs::read_to_string(repo_path(format!("docs/{name}.md"))).unwrap()
}

fn words(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect()
}

fn flags(text: &str) -> BTreeSet<&str> {
    words(text).into_iter().filter(|word| word.starts_with("--") && !word.trim_matches('-').is_empty()).collect()
}

#[test]
fn every_flag_is_documented_and_every_documented_flag_exists() {
    for (controller, _) in CONTROLLERS {
        let help = String::from_utf8(Command::new(binary(controller)).arg("--help").output().unwrap().stdout).unwrap();
        let mut manual = page(controller);
        if controller.ends_with("operator") {
            manual += page("operations").split("\n## ").find(|section| section.starts_with("Flags")).unwrap();
        }
        let mut undocumented = &flags(&help) - &flags(&manual);
        undocumented.retain(|flag| !["--help", "--version"].contains(flag));
        assert!(!flags(&help).is_empty() && undocumented.is_empty(), "{controller}'s manual lacks {undocumented:?}");

        let rows = manual.lines().filter(|line| line.starts_with("| `--"));
        for flag in rows.flat_map(|row| flags(row.split('|').nth(1).unwrap())) {
            assert!(flags(&help).contains(flag), "{controller} has no flag {flag}");
        }
    }
}

#[test]
fn every_field_of_a_spec_is_documented() {
    for (controller, kind) in CONTROLLERS {
        let crds = read_yaml(format!("crds/{controller}"));
        let crd = crds.iter().find(|crd| crd["spec"]["names"]["kind"] == kind).unwrap();
        let spec: &Value = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        let manual = page(controller);
        for (field, schema) in spec["properties"].as_object().unwrap() {
            assert!(words(&manual).contains(field.as_str()), "docs/{controller}.md lacks spec.{field}");
            assert!(schema["description"].is_string(), "kubectl explain says nothing of {kind}'s spec.{field}");
        }
    }
}

#[test]
fn every_link_leads_somewhere() {
    let pages: Vec<PathBuf> = fs::read_dir(repo_path("docs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        title.replace(|c: char| !c.is_alphanumeric() && c != ' ' && c != '-', "").replace(' ', "-")
    };
    let readme = fs::read_to_string(repo_path("README.md")).unwrap();
    for page in &pages {
        let link = format!("(docs/{})", page.file_name().unwrap().display());
        assert!(readme.contains(&link), "the README has no link {link}");
    }
    for page in pages.iter().chain([&repo_path("README.md")]) {
        let text = fs::read_to_string(page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            assert!(target.exists() && (section.is_empty() || has_section()), "{}: {link}", page.display());
        }
    }
}
