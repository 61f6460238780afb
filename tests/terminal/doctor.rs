//! `pw doctor`

use super::*;

#[test]
fn it_gives_the_fix_for_each_problem_and_fails_until_none_is_left() {
    let desk = in_tmux(120, "bind a display-message mine", "threshold = 5");
    let ill = desk.pw_in("%0", &["doctor"]);
    let problems: Vec<&str> = ill.stdout.lines().filter(|line| line.starts_with('✗')).collect();
    assert_eq!(problems.len(), 2, "{}", ill.stdout);
    for (problem, fix) in problems.iter().zip(["`pw setup`", "200.000"]) {
        assert!(problem.contains(fix), "{problem}");
    }
    assert!(ill.stdout.contains("`set -g mouse on`") && ill.stdout.contains("el prefijo y g, porque ya usas a"));
    assert_eq!(ill.failure(), "pw: 2 problemas\n");

    let desk = desk.set_up("key = 'g'");
    desk.tmux(&["set", "-g", "mouse", "on"]);
    let mouse = if desk.tmux_version() == "3.2a" { "arrastrar ┃ necesita tmux 3.3a" } else { "✓ ratón" };
    let well = desk.pw_in("%0", &["doctor"]).success();
    assert!(well.contains(mouse) && well.contains("✓ Claude Code 2.") && well.contains("✓ plugin"), "{well}");
}

#[test]
fn it_names_both_programs_when_both_are_missing() {
    let desk = Desk::builder().without("tmux").without("claude").env("PW_LANG", "en").build();
    let ill = desk.pw(&["doctor"]);
    assert!(ill.stdout.contains("✗ cannot find tmux") && ill.stdout.contains("✗ cannot find Claude Code"), "{ill:?}");
    assert_eq!(ill.failure(), "pw: 2 problems\n");
}
