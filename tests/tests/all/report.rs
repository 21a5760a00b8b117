//! The HTML report in a browser, and hostile text in every format of `explain`.

use crate::browser::Browser;
use crate::samples::ARITHMETIC;
use crate::sandbox::{Ran, Sandbox, has_program, short_or_long};
use treecert_bench::{KINDS, generate};

const LAW: &str = "\
claim shifts := forall {a : Nat, b : Nat} => plus a (succ b) = succ (plus a b)
claim doubles := forall {a : Nat} => double a = plus a a using shifts
";

fn heading_is(browser: &mut Browser, heading: &str) {
    browser.wait_for(&format!("document.querySelector('h2').innerText.endsWith({heading:?})"));
}

#[test]
fn the_report_filters_folds_and_links_in_a_browser() {
    if !has_program("chromium") {
        return;
    }
    let sandbox = Sandbox::with(&[("a.disp", &format!("{ARITHMETIC}{LAW}"))]);
    sandbox.run("explain a.disp --format html --output report.html").exits(0);
    let mut browser = Browser::open(&sandbox, "report.html");
    assert_eq!((browser.count("#rows tr"), browser.text("#summary")), (6, "5 proved, 1 refuted; all as stated".into()));

    browser.press("/doubles");
    assert_eq!((browser.count("#rows tr"), browser.text("#count")), (1, "1 of 6 claims".into()));
    browser.press("\r");
    heading_is(&mut browser, "doubles");
    assert!(browser.count("main .tree .symbol") > 0 && browser.count("main .graph a") > 1);

    let is_unfolded = |browser: &mut Browser| browser.text("main").contains("by the induction hypothesis");
    assert!(is_unfolded(&mut browser));
    browser.click("main > .case + .case > summary");
    assert!(!is_unfolded(&mut browser));
    browser.press("\r");
    assert!(is_unfolded(&mut browser));
    browser.click("main h3 button");
    assert_eq!(browser.count("main details[open]"), 0);

    browser.click("main .graph a[href$='/shifts']");
    heading_is(&mut browser, "shifts");
    assert!(browser.text("main").split_once("Cited by").unwrap().1.contains("doubles"));
    browser.click("main a[href^='#definition/']");
    heading_is(&mut browser, "plus");
    assert!(browser.text("main").contains("4 claims resting on it"));
    browser.value("history.back()");
    heading_is(&mut browser, "shifts");

    browser.value("document.querySelector('#filter').value = ''");
    browser.press("/ \r");
    heading_is(&mut browser, "plus");
    browser.press("jjj");
    heading_is(&mut browser, "unchanged");
    assert!(browser.text("main").contains("treecert eval a.disp"));
    assert!(browser.faults.is_empty(), "{:?}", browser.faults);
    assert!(matches!(&browser.requests[..], [only] if only.contains("report.html")), "{:?}", browser.requests);
}

#[test]
fn a_large_report_shows_a_page_of_rows_and_finds_any_claim() {
    if !has_program("chromium") {
        return;
    }
    let (sandbox, claims) = (Sandbox::with(&[]), short_or_long(300, 10_000));
    generate(&sandbox.path("many"), claims, &KINDS[..short_or_long(1, KINDS.len())]).unwrap();
    sandbox.run("explain many --format html --output report.html").exits(0);
    let mut browser = Browser::open(&sandbox, "report.html");
    assert_eq!(browser.count("#rows tr"), 200);
    browser.click("#more");
    assert_eq!(browser.count("#rows tr"), claims.min(400) as u64);
    let last = format!("down{}", (claims - 1) / 8 * 8);
    browser.press(&format!("/{last}\r"));
    heading_is(&mut browser, &last);
    assert!(browser.faults.is_empty(), "{:?}", browser.faults);
}

#[test]
fn hostile_names_paths_and_strings_stay_text() {
    let file = "<script>alert(1)<!--\"'&lt;\\N$(touch owned)\u{1b}[31m\n\u{202e}.disp";
    let source = "\
refute marked := forall {n : Nat} => \"</script><img src=x onerror=alert(1)> &amp; \\\" = ({_} => \"\u{1b}[2J'\") n\n";
    let name = "|<b id=bold>\u{1b}[2J\"x|";
    let problem = format!(
        "(declare-datatype Nat ((Z) (S (p Nat))))\n(define-fun {name} ((n Nat)) Nat n)\n(prove (forall ((n Nat)) (= ({name} n) n)))\n"
    );
    let sandbox = Sandbox::with(&[(&format!("in/{file}"), source), ("in/names.smt2", &problem)]);
    let explained = |format: &str| sandbox.run(&format!("explain in --format {format}")).exits(0).out;
    let is_active = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';

    let text = explained("text");
    assert!(!text.contains(is_active) && text.contains("\\u{1b}[31m\\n\\u{202e}.disp:1"), "{text}");
    for view in ["--steps", "--lemmas"] {
        assert!(!sandbox.run(&format!("explain in {view}")).exits(0).out.contains(is_active));
    }
    let row = sandbox.json("explain in marked").row("marked");
    assert_eq!(row["file"], format!("in/{file}"));
    let command = crate::explain::commands(&row).pop().unwrap();
    crate::explain::shell(&sandbox, &command).exits(0);
    assert!(!sandbox.path("owned").exists());

    let graph = explained("dot");
    assert!(!graph.contains(is_active) && graph.contains("&amp;amp; \\\\\\\""), "{graph}");
    sandbox.write("graph.dot", graph);
    if has_program("dot") {
        Ran::of(sandbox.program("dot").args(["-Tsvg", "graph.dot"])).exits(0).prints("&lt;/script&gt;&lt;img src=x");
    }

    sandbox.write("report.html", explained("html"));
    if has_program("chromium") {
        let mut browser = Browser::open(&sandbox, "report.html");
        browser.click("#rows a");
        let page = browser.text("main");
        assert!(
            page.contains("</script><img src=x onerror=alert(1)> &amp;") && page.contains("<script>alert(1)<!--"),
            "{page}"
        );
        assert!(!page.contains(['\u{1b}', '\u{202e}']));
        browser.press("j");
        heading_is(&mut browser, "goal");
        assert!(browser.text("main").contains("<b id=bold>"));
        assert_eq!((browser.count("script"), browser.count("img, #bold")), (2, 0));
        assert!(browser.faults.is_empty(), "{:?}", browser.faults);
    }
}
