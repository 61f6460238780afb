//! No module imports another that imports it back, by however long a way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

type Module = Vec<String>;

/// Each module of `src/` with its code, less its tests.
fn modules() -> BTreeMap<Module, String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for file in walkdir::WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path()) {
        let name = file.strip_prefix(&src).unwrap().with_extension("");
        let module: Module =
            name.iter().map(|part| part.to_str().unwrap().into()).filter(|part| part != "mod").collect();
        if file.extension().is_some_and(|kind| kind == "rs") && !module.iter().any(|part| part.starts_with("test")) {
            let code = fs::read_to_string(&file).unwrap();
            modules.insert(module, code.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned());
        }
    }
    modules
}

/// The whole paths in a `use`, such as `a::b` and `a::c` for `a::{b, c}`.
fn paths_in(tree: &str) -> Vec<Module> {
    let (mut paths, mut path, mut outer) = (Vec::new(), Module::new(), vec![Module::new()]);
    for piece in tree.split_inclusive(['{', '}', ',', ':', ';']) {
        let (word, mark) = piece.split_at(piece.len() - 1);
        let word = word.split_whitespace().next();
        path.extend(word.map(str::to_owned));
        match mark {
            ":" => {}
            "{" => outer.push(path.clone()),
            _ => {
                paths.extend(word.map(|_| path.clone()));
                if mark == "}" {
                    outer.pop();
                }
                path = outer.last().unwrap().clone();
            }
        }
    }
    paths
}

fn imports(module: &Module, code: &str) -> Vec<Module> {
    let statements = code.split_inclusive(';').filter_map(|statement| Some(statement.rsplit_once("\nuse ")?.1));
    let mut imports = Vec::new();
    for path in statements.flat_map(paths_in) {
        let ups = path.iter().take_while(|part| *part == "super").count();
        match path[0].as_str() {
            "crate" => imports.push(path[1..].to_vec()),
            "super" => imports.push([&module[..module.len() - ups], &path[ups..]].concat()),
            _ => {}
        }
    }
    imports
}

/// An import joins the two neighbours in which its ends lie: two files of a folder, or two folders.
fn neighbours_imported() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let mut imported: BTreeMap<Module, BTreeSet<Module>> = BTreeMap::new();
    for (module, code) in &modules {
        for import in imports(module, code) {
            let shared = module.iter().zip(&import).take_while(|(own, other)| own == other).count();
            if let (Some(from), Some(to)) = (module.get(..=shared), import.get(..=shared))
                && modules.contains_key(to)
            {
                imported.entry(from.to_vec()).or_default().insert(to.to_vec());
            }
        }
    }
    imported
}

#[test]
fn there_is_no_circle_of_imports() {
    let mut left = neighbours_imported();
    assert!(left[&vec!["cmd".to_owned()]].contains(&vec!["model".to_owned()]));
    // What imports nothing that is left, or is imported by nothing that is, lies on no circle.
    loop {
        let before = left.clone();
        left.values_mut().for_each(|imports| imports.retain(|import| before.contains_key(import)));
        left.retain(|module, imports| !imports.is_empty() && before.values().any(|others| others.contains(module)));
        if left == before {
            break;
        }
    }
    let names = |imports: &BTreeSet<Module>| Vec::from_iter(imports.iter().map(|one| one.join("/"))).join(", ");
    let circles =
        Vec::from_iter(left.iter().map(|(module, imports)| format!("{} uses {}", module.join("/"), names(imports))));
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
