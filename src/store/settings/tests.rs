use std::os::unix::fs::{PermissionsExt, symlink};

use tempfile::TempDir;

use super::*;

fn home_with(text: &str) -> (TempDir, Paths) {
    let home = TempDir::new().unwrap();
    let paths = Paths::under(home.path());
    files::replace(&paths.settings, text.as_bytes()).unwrap();
    (home, paths)
}

#[test]
fn values_are_read_as_people_type_them() {
    let (_home, paths) = home_with(
        "\u{feff}Threshold = 850.000\r\n\r\nkeep-cache = \"Sí\"\r\nband_rows = \"1\"\r\n[Routes]\r\nPlan = \"Opus / high\"\r\n",
    );
    let Loaded { settings, faults } = load(&paths);
    assert_eq!(faults, [""; 0]);
    assert_eq!((settings.threshold, settings.keep_cache, settings.band_rows), (850_000, true, 1));
    assert_eq!(settings.routes.effective("Plan"), Route { model: Some("opus"), effort: Some("high") });
}

#[test]
fn a_bad_row_is_named_and_the_others_work() {
    let (_home, paths) = home_with("[routes]\n\"*\" = \"opus\"\nPlan = { model = \"gpt\" }\nExplore = \"haiku\"\n");
    let Loaded { settings, faults } = load(&paths);
    assert!(faults[0].ends_with("line 3: Plan: unknown model \"gpt\"; valid: inherit, haiku, sonnet, opus, fable"));
    assert_eq!(["Plan", "Explore"].map(|kind| settings.routes.effective(kind).model), [None, Some("haiku")]);
}

#[test]
fn a_price_may_change_one_figure_but_a_new_model_needs_all() {
    let (_home, paths) = home_with("[prices]\nopus-5-5 = { input = 3 }\nmine = { input = 1 }\n");
    let Loaded { settings, faults } = load(&paths);
    assert_eq!(settings.prices.of("claude-opus-5-5").map(|price| (price.input, price.output)), Some((3.0, 20.0)));
    assert_eq!(settings.prices.of("mine"), None);
    assert!(faults[0].contains("line 3: mine"));
}

#[test]
fn the_last_good_settings_hold_while_the_file_is_at_fault() {
    let (_home, paths) = home_with("");
    edit(&paths, |editor| editor.set("threshold", 300_000)).unwrap();
    for (broken, line) in [("history = false\nthreshold = 400000,\n", "line 2"), ("threshold = 5\n", "line 1")] {
        fs::write(&paths.settings, broken).unwrap();
        remember(&paths).unwrap();
        let Loaded { settings, faults } = load(&paths);
        assert_eq!(settings.threshold, 300_000);
        assert!(faults[0].contains(line), "{faults:?}");
    }
}

#[test]
fn a_file_that_does_not_parse_is_never_overwritten() {
    let (_home, paths) = home_with("threshold = 400000,\n");
    let fault = edit(&paths, |editor| editor.set("keep_cache", true)).unwrap_err().to_string();
    assert!(fault.contains("config.toml, line 1"), "{fault}");
    assert_eq!(fs::read_to_string(&paths.settings).unwrap(), "threshold = 400000,\n");
}

#[test]
fn saving_keeps_comments_spelling_and_line_ends() {
    let (_home, paths) = home_with("# mine\r\nThreshold = 300000 # low\r\n[routes]\r\nexplore = \"opus\" # why\r\n");
    edit(&paths, |editor| {
        editor.set("threshold", 400_000);
        editor.set_route("Explore", Some(Route { model: Some("haiku"), effort: None }));
    })
    .unwrap();
    let expected = "# mine\r\nThreshold = 400000 # low\r\n[routes]\r\nexplore = { model = \"haiku\", effort = \"inherit\" } # why\r\n";
    assert_eq!(fs::read_to_string(&paths.settings).unwrap(), expected);
}

#[test]
fn links_survive_and_their_target_keeps_its_mode() {
    let (home, paths) = home_with("");
    let (middle, real) = (home.path().join("middle"), home.path().join("real.toml"));
    fs::rename(&paths.settings, &real).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.toml", &middle).unwrap();
    symlink(&middle, &paths.settings).unwrap();
    edit(&paths, |editor| editor.set("keep_cache", true)).unwrap();
    assert!(paths.settings.is_symlink() && middle.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "keep_cache = true\n");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_key_in_two_spellings_is_named_in_every_table() {
    let clashes = [
        ("threshold = 300000\nThreshold = 400000\n", "line 2: Threshold: is the same as threshold on line 1"),
        ("keep_cache = true\n\nkeep-cache = false\n", "line 3: keep-cache: is the same as keep_cache on line 1"),
        ("[routes]\nPlan = 'opus'\n[Routes]\nplan = 'haiku'\n", "line 3: Routes: is the same as routes on line 1"),
        ("[routes]\ngeneral_purpose = 'opus'\nGeneral-Purpose = 'haiku'\n", "line 3: General-Purpose: is the same"),
        ("[routes.Plan]\nmodel = 'opus'\nmodelo = 'haiku'\n", "line 3: modelo: is the same as model on line 2"),
        ("[prices]\nopus-5-5 = { input = 1 }\nclaude-opus-5-5 = { input = 2 }\n", "line 3: claude-opus-5-5: is the"),
        ("[prices]\nopus-5-5 = { input = 1, Input = 2 }\n", "line 2: Input: is the same as input on line 2"),
    ];
    for (text, named) in clashes {
        let faults = load(&home_with(text).1).faults;
        assert!(faults.len() == 1 && faults[0].contains(named), "{text}\n{faults:?}");
    }
}

#[test]
fn a_change_takes_effect_whatever_spellings_its_key_has() {
    let (_home, paths) = home_with(
        "threshold = 300000\nThreshold = 400000\n[routes]\nplan = 'opus'\nPLAN = 'opus'\n\
         [Routes]\nPlan = 'fable'\n[Routes.Explore]\nmodelo = 'haiku'\n",
    );
    edit(&paths, |editor| {
        editor.set("threshold", 500_000);
        editor.set_route("Plan", Some(Route { model: Some("sonnet"), effort: None }));
    })
    .unwrap();
    let Loaded { settings, faults } = load(&paths);
    assert_eq!((settings.threshold, faults), (500_000, Vec::new()));
    assert_eq!(["Plan", "Explore"].map(|kind| settings.routes.effective(kind).model), [Some("sonnet"), Some("haiku")]);
}

#[test]
fn the_saving_table_is_off_as_shipped_and_keeps_its_last_good_values() {
    let (_home, paths) = home_with("");
    let shipped = load(&paths).settings.saving;
    assert_eq!((shipped.break_at, shipped.break_after_seconds, shipped.fit_tools), (None, 180, false));

    fs::write(&paths.settings, "[Saving]\nbreak-at = '150k'\nbreak_after_seconds = 60\n").unwrap();
    edit(&paths, |editor| editor.set_in("saving", "fit_tools", Some(true.into()))).unwrap();
    let saving = load(&paths).settings.saving;
    assert_eq!((saving.break_at, saving.break_after_seconds, saving.fit_tools), (Some(150_000), 60, true));

    fs::write(&paths.settings, "[saving]\nbreak_at = 50_000\n").unwrap();
    let Loaded { settings, faults } = load(&paths);
    assert_eq!(settings.saving.break_at, Some(150_000));
    assert!(faults[0].contains("line 2: break_at: \"50_000\" is not valid: write from 100,000"), "{faults:?}");
}
