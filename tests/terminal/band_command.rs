//! `pw band`

use super::*;
use crate::harness::StandIn;

#[test]
fn it_prints_the_band_plain_in_colour_or_for_tmux() {
    let desk = in_tmux(120, "", "");
    let band = |args: &[&str]| desk.pw_in("%0", &[&["band"], args].concat()).success();
    assert!(band(&[]).starts_with("Contexto: —"));
    let _session = StandIn::start(&desk, "%0", "app", 222_807);

    let narrow = "Contexto: 222.807 ██●░░░┃░░░ · 5 h —\nSemana:   —       ░░░░░░░░░░ · caché —\n";
    assert_eq!(band(&["--width", "40"]), narrow);
    assert_eq!(desk.pw(&["band", "--width", "40", "--format", "plain"]).success(), narrow);
    assert_eq!(band(&["--width", "40", "--row", "1"]) + &band(&["--width", "40", "--row", "2"]), narrow);
    assert!(band(&["--format", "ansi"]).contains("\x1b[38;5;"));
    assert_one_line(&band(&["--format", "tmux", "--row", "1"]), "Contexto: #[none,fg=colour");
}

#[test]
fn in_a_status_line_of_the_users_it_follows_the_pane() {
    let own = "set -g status-interval 1\nset -g status 2\n\
               set -g status-format[0] 'A #(pw band --format tmux --pane #{pane_id} --row 1)'\n\
               set -g status-format[1] 'B #(pw band --format tmux --pane #{pane_id} --row 2)'";
    let desk = in_tmux(140, own, "band_rows = 0\nauto_attach = false");
    let mut first = StandIn::start(&desk, "%0", "app", 111_000);
    first.week(80);
    let pane = desk.new_window();
    let _second = StandIn::start(&desk, &pane, "app", 222_000);
    desk.expect_last_rows(&["A Contexto: 222.000 tokens", "B Semana:   80% usado"]);
    desk.tmux(&["select-window", "-t", "%0", ";", "split-window"]);
    desk.expect_last_rows(&["A Contexto: 111.000 tokens", "B Semana:   80% usado"]);
}
