//! `pw report --html`, in a real browser.

use std::fs;

use super::browser::Browser;
use super::*;

const MARKUP: &str =
    r#"</title></style>"><img src="http://127.0.0.1:9/x" onerror="alert(1)"><script>alert(2)</script>&amp;"#;

/// What sticks out of the window or of its card, with every table open. Text that is cut short does not.
const OVERFLOWING: &str = "
    document.querySelectorAll('details').forEach(table => table.open = true);
    [...document.querySelectorAll('body *')].filter(one => {
        const card = one.parentElement.closest('section') ?? document.documentElement;
        const [box, room] = [one, card].map(element => element.getBoundingClientRect());
        const isCut = getComputedStyle(one.parentElement).overflowX == 'hidden';
        return box.width > 0 && !isCut && (box.left < room.left || box.right > room.right);
    }).map(one => one.outerHTML.slice(0, 100)).concat(
        document.documentElement.scrollWidth > document.documentElement.clientWidth ? ['the page'] : [])";

/// Text that is tiny or clipped, and headings that break inside a word. Only a bar's name may be cut short.
const UNREADABLE: &str = r"
    [...document.querySelectorAll('body *:not(svg *)')].filter(one => {
        const texts = [...one.childNodes].filter(node => node.nodeType == Node.TEXT_NODE && node.data.trim());
        if (texts.length == 0 || !one.checkVisibility()) return false;
        const lines = (node, word) => {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return new Set([...range.getClientRects()].map(box => box.top)).size;
        };
        const isBroken = texts.some(node => [...node.data.matchAll(/\w+/g)].some(word => lines(node, word) > 1));
        const isClipped = !one.matches('.named > span') && getComputedStyle(one.parentElement).overflowX == 'hidden';
        return parseFloat(getComputedStyle(one).fontSize) < 12 || isClipped || (one.matches('h1, h2, th, dt') && isBroken);
    }).map(one => one.outerHTML.slice(0, 100))";

/// The sections whose control moves when it opens its table.
const JUMPING: &str = "
    [...document.querySelectorAll('summary')].filter(control => {
        const top = () => control.getBoundingClientRect().top + scrollY, before = top();
        control.click();
        const hasMoved = top() != before;
        control.click();
        return hasMoved;
    }).map(control => control.closest('section').id)";

fn write_page(desk: &Desk, flags: &[&str]) -> PathBuf {
    let path = desk.root.join("page.html");
    assert_has(&run(desk, &[&["--html", path.to_str().unwrap()], flags].concat()).success(), &["page.html"]);
    path
}

/// The last cell of each row of a section's table, in cents.
fn shown_cents(browser: &mut Browser, section: &str) -> Vec<u64> {
    let cells = browser
        .eval(&format!("[...document.querySelectorAll('#{section} td:last-child')].map(cell => cell.textContent)"));
    let cents = |text: &str| if text.starts_with('<') { 0 } else { text.replace(['$', ',', '.'], "").parse().unwrap() };
    cells.as_array().unwrap().iter().map(|cell| cents(cell.as_str().unwrap())).collect()
}

fn cents(usd: &Value) -> u64 {
    (usd.as_f64().unwrap() * 100.0).round() as u64
}

#[test]
fn the_page_fetches_nothing_equals_the_json_keeps_markup_as_text_and_fits_a_phone() {
    let desk = english();
    crate::corpus::generate(&desk.home.join(".claude"), 7, 3_000_000);
    let long_word = "W".repeat(150);
    let mut call =
        reply("a", 9_000_000).usage("cache_creation_input_tokens", 90_000).with("cwd", format!("/home/{long_word}"));
    call.0["gitBranch"] = json!(format!("{MARKUP}{long_word}"));
    call.0["message"]["content"] = json!([{"type": "tool_use", "id": "t", "name": MARKUP, "input": {}}]);
    let result = json!({"type": "user", "timestamp": "2026-12-01T12:00:01Z", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "content": "text"}]}});
    let miss = reply("b", 1).usage("cache_creation_input_tokens", 9_900_000).at("2026-12-01T14:00:00Z");
    transcript(
        &desk,
        "p/s.jsonl",
        &[call, Reply(result), miss, Reply(json!({"type": "custom-title", "customTitle": MARKUP}))],
    );
    transcript(&desk, "p/s/subagents/agent-1.jsonl", &[reply("c", 5_000)]);
    file(&desk, "p/s/subagents/agent-1.meta.json", json!({"agentType": MARKUP}).to_string());

    let path = write_page(&desk, &[]);
    let mut browser = Browser::open(&desk, &path);

    let costs = |args: &[&str], lists: &[&str]| {
        let report = report(&desk, args);
        lists
            .iter()
            .flat_map(|list| report[list].as_array().unwrap())
            .map(|row| cents(&row["totalCost"]))
            .collect::<Vec<_>>()
    };
    let costliest_first = |mut cents: Vec<u64>| {
        cents.sort_by(|a, b| b.cmp(a));
        cents
    };
    let totals = report(&desk, &[])["totals"].take();
    let kinds = ["inputCost", "outputCost", "cacheCreationCost", "cacheReadCost"].map(|key| cents(&totals[key]));
    // The page has a row for each part of the replies, where JSON has a key.
    let (by_tool, mut fillers) = (report(&desk, &["tool"]), costs(&["tool"], &["tools"]));
    for row in by_tool["otherSources"].as_array().unwrap() {
        let keys =
            if row["name"] == "replies" { &["thinkingCost", "toolInputCost", "textCost"][..] } else { &["totalCost"] };
        fillers.extend(keys.iter().map(|key| cents(&row[key])));
    }
    let sections = [
        ("days", costs(&["daily"], &["daily"])),
        ("calendar", costs(&["monthly"], &["monthly"])),
        ("kinds", costliest_first(kinds.into())),
        ("misses", costs(&["cache"], &["reasons"])),
        ("agents", costs(&["agent"], &["agents"])),
        ("repos", costs(&["repo"], &["repos"])),
        ("branches", costs(&["branch"], &["branches"])),
        ("tools", costliest_first(fillers)),
        ("sessions", costs(&["session", "--sort", "cost"], &["sessions"])),
    ];
    for (section, expected) in sections {
        assert!(!expected.is_empty(), "{section}");
        assert_eq!(shown_cents(&mut browser, section), expected, "{section}");
    }
    let headline = browser.eval(r"Number(document.querySelector('dd').textContent.replace(/\D/g, ''))");
    assert_eq!(headline, cents(&totals["totalCost"]));

    for section in ["sessions", "tools", "agents", "branches"] {
        assert_has(
            browser.eval(&format!("document.querySelector('#{section} ul').textContent")).as_str().unwrap(),
            &[MARKUP],
        );
    }
    assert_eq!(browser.eval("document.querySelectorAll('script, img').length"), 0);

    browser.emulate(1400, "light");
    assert_eq!(browser.eval(JUMPING), json!([]));

    let mut papers = Vec::new();
    for (width, theme) in [(400, "light"), (1400, "dark")] {
        browser.emulate(width, theme);
        assert_eq!(browser.eval(OVERFLOWING), json!([]), "at {width} pixels");
        assert_eq!(browser.eval(UNREADABLE), json!([]), "at {width} pixels");
        papers.push(browser.eval("getComputedStyle(document.body).backgroundColor"));
    }
    assert_ne!(papers[0], papers[1]);
    let switched =
        browser.eval("document.querySelector('label').click(); getComputedStyle(document.body).backgroundColor");
    assert_eq!(switched, papers[0]);

    let requests = browser.events("Network.requestWillBeSent");
    let urls: Vec<_> =
        requests.iter().filter_map(|one| one["request"]["url"].as_str()).filter(|url| *url != "data:,").collect();
    assert_eq!(urls, [format!("file://{}", path.display())]);
    for complaint in ["Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled"] {
        assert_eq!(json!(browser.events(complaint)), json!([]), "{complaint}");
    }
}

#[test]
fn the_page_says_what_is_unknown_or_absent() {
    let (desk, page) = (Desk::new(), |desk, flags| fs::read_to_string(write_page(desk, flags)).unwrap());
    assert_has(&page(&desk, &[]), &["lang=\"es\"", "No hay consumo que mostrar"]);
    transcript(
        &desk,
        "p/s.jsonl",
        &[reply("a", 1).model("claude-opus-9").at("2020-01-01T12:00:00Z"), reply("b", 50_000)],
    );
    assert_has(&page(&desk, &[]), &["No hay precio para claude-opus-9", "≥1,00 $", "Coste por mes"]);
    let unpriced = page(&desk, &["--until", "20200101"]);
    assert!(unpriced.contains("<dd>—</dd>") && !unpriced.contains("NaN"));
    assert_has(&run(&desk, &["--html", "no/folder.html"]).failure(), &["no/folder.html"]);
}

#[test]
fn the_page_has_the_advice_of_the_last_days_with_usage() {
    let desk = english();
    // Three conversations grow to 600,000 tokens, long ago.
    for day in 1..=3 {
        let step = |n: u64| {
            reply(&format!("{day}-{n}"), 500)
                .at(&format!("2025-03-0{day}T{:02}:{:02}:00Z", 10 + n / 60, n % 60))
                .usage("cache_read_input_tokens", n * 2_000)
                .usage("cache_creation_input_tokens", 2_000)
        };
        transcript(&desk, &format!("p/s{day}.jsonl"), &Vec::from_iter((0..300).map(step)));
    }
    let advice = desk.pw_json(&["advise", "--since", "20250201", "--json"]);
    assert_eq!(advice["advice"][0]["name"], "threshold");
    let mut browser = Browser::open(&desk, &write_page(&desk, &[]));
    let text = browser.eval("document.querySelector('#advice').textContent");
    assert_has(text.as_str().unwrap(), &["title", "detail"].map(|key| advice["advice"][0][key].as_str().unwrap()));
    let thresholds = advice["thresholds"].as_array().unwrap().iter().map(|row| cents(&row["cost_usd"]));
    assert_eq!(shown_cents(&mut browser, "advice"), Vec::from_iter(thresholds));
    browser.emulate(400, "dark");
    assert_eq!(browser.eval(OVERFLOWING), json!([]));
}

#[track_caller]
fn texts(browser: &mut Browser, selector: &str) -> Vec<String> {
    let found = browser.eval(&format!("[...document.querySelectorAll('{selector}')].map(one => one.textContent)"));
    serde_json::from_value(found).unwrap()
}

/// A conversation on each of the first five days of March 2025, which grows to 600,000 tokens. Odd days have a branch.
fn five_long_days(desk: &Desk, folder: &str) {
    for day in 1..=5 {
        let step = |n: u64| {
            reply(&format!("{folder}{day}-{n}"), 500)
                .at(&format!("2025-03-0{day}T{:02}:{:02}:00Z", n / 60, n % 60))
                .with("cwd", folder)
                .with("gitBranch", if day % 2 == 1 { "-it's $x" } else { "main" })
                .usage("cache_read_input_tokens", n * 2_000)
                .usage("cache_creation_input_tokens", 2_000)
        };
        let name = format!("p/{}{day}.jsonl", folder.replace('/', "-"));
        transcript(desk, &name, &Vec::from_iter((0..300).map(step)));
    }
}

#[test]
fn a_filter_is_named_shows_only_its_days_and_has_a_command_that_gives_the_same_advice() {
    let (desk, other) = (english(), english());
    five_long_days(&desk, "/home/ana/work/shop");
    five_long_days(&other, "/home/ana/play/shop");
    run(&other, &["--export", desk.project.join("laptop.pw").to_str().unwrap()]).success();
    let cases: [(&[&str], &[&str]); 4] = [
        (&[], &[]),
        (&["--until", "20250303"], &["until 3 Mar 2025"]),
        (&["--repo", "shop", "--branch", "-it's $x"], &["repository shop", "branch -it's $x"]),
        (
            &["--since", "20250302", "--until", "20250304", "-z", "-02:30", "--with", "laptop.pw"],
            &["since 2 Mar 2025", "until 4 Mar 2025", "with laptop.pw", "time zone -02:30"],
        ),
    ];
    for (flags, named) in cases {
        let mut browser = Browser::open(&desk, &write_page(&desk, flags));
        assert_eq!(texts(&mut browser, ".filters li"), named);
        let totals = report(&desk, flags)["totals"].take();
        let branches = report(&desk, &[&["branch"], flags].concat())["branches"].take();
        let costs = branches.as_array().unwrap().iter().map(|row| cents(&row["totalCost"]));
        assert_eq!(shown_cents(&mut browser, "branches"), Vec::from_iter(costs));

        let commands = texts(&mut browser, "code");
        assert_eq!(commands.len(), 1, "{commands:?}");
        assert_eq!(texts(&mut browser, "body")[0].matches("pw advise").count(), 1);
        let advice = desk.run(&["sh", "-c", &format!("cd / && {} --json", commands[0])]).json();
        let thresholds = advice["thresholds"].as_array().unwrap().iter().map(|row| cents(&row["cost_usd"]));
        assert_eq!(shown_cents(&mut browser, "advice"), Vec::from_iter(thresholds), "{commands:?}");
        let spent = format!("which cost ${:.2}", totals["totalCost"].as_f64().unwrap());
        assert_has(&texts(&mut browser, "#advice")[0], &[advice["advice"][0]["detail"].as_str().unwrap(), &spent]);

        if flags.contains(&"--with") {
            assert_eq!(texts(&mut browser, ".month li:not(.initial)").concat(), "234");
            assert_eq!(texts(&mut browser, ".plot > span"), ["2 Mar", "3 Mar", "4 Mar"]);
            let mut repos = texts(&mut browser, "#repos .named");
            repos.sort();
            assert_eq!(repos, ["play/shop", "work/shop"]);
        }
    }
}

#[test]
fn a_cost_that_is_unknown_is_not_drawn_as_cheap_and_skipped_lines_are_told() {
    let desk = english();
    let unpriced = |id, at| reply(id, 10).model("claude-opus-9").at(at).usage("cache_creation_input_tokens", 90_000);
    let replies = [
        unpriced("a", "2025-03-01T10:00:00Z"),
        unpriced("b", "2025-03-01T14:00:00Z"),
        reply("c", 50_000).at("2025-03-02T10:00:00Z"),
    ];
    append(&transcript(&desk, "p/s.jsonl", &replies), "{\"type\":\"assistant\",\"message\":{\"usage\":\n");
    let mut browser = Browser::open(&desk, &write_page(&desk, &[]));
    assert_eq!(
        (texts(&mut browser, ".month .unknown").concat(), texts(&mut browser, ".month [class^=heat]").concat()),
        ("1".into(), "2".into())
    );
    assert_eq!(texts(&mut browser, "rect.unknown").len(), 1);
    assert_has(&texts(&mut browser, ".warning").concat(), &["Skipped 1 damaged or overlong line"]);
    drop(browser);

    let mut browser = Browser::open(&desk, &write_page(&desk, &["--until", "20250301"]));
    let leads = texts(&mut browser, ".lead").join("\n");
    assert!(leads.contains("The cache missed 1 time") && !leads.contains('—'), "{leads}");
}

#[test]
fn the_page_goes_to_standard_output_and_an_older_browser_gets_the_light_theme() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 50_000)]);
    let page = run(&desk, &["--html", "-"]).success();
    assert!(
        page.starts_with("<!DOCTYPE html>") && page.trim_end().ends_with("</html>") && !desk.project.join("-").exists()
    );
    const COLOURS: &str = "['body', 'section', '.bars i', '.month [class^=heat]']
        .map(selector => getComputedStyle(document.querySelector(selector)).backgroundColor)";
    let colours = |page: String, theme| {
        let mut browser = Browser::open(&desk, &desk.write("page.html", page));
        browser.emulate(1400, theme);
        browser.eval(COLOURS)
    };
    let light = colours(page.clone(), "light");
    assert!(!light.to_string().contains("rgba"), "{light}");
    for unknown in ["light-dark(", ":has("] {
        assert_eq!(colours(page.replace(unknown, &unknown.replace('(', "-unknown(")), "dark"), light, "{unknown}");
    }
}
