//! Drives headless Chromium over a pipe, with real key presses and clicks.

use crate::sandbox::Sandbox;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

/// Chromium speaks its protocol on descriptors 3 and 4. It is offline, and can resolve no name.
const START: &str = "HOME=$PWD exec chromium --headless --no-sandbox --disable-gpu --remote-debugging-pipe \
    --user-data-dir=.chromium --window-size=1400,1000 --disable-background-networking --disable-component-update \
    --no-first-run '--host-resolver-rules=MAP * ~NOTFOUND' about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// The address of each request that the page has made, and each exception or dialog that it has raised.
    pub requests: Vec<String>,
    pub faults: Vec<Value>,
}

impl Browser {
    /// Opens a file of the sandbox.
    pub fn open(sandbox: &Sandbox, file: &str) -> Browser {
        let mut process = sandbox.program("sh").args(["-c", START]).stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser { process, replies, session: None, calls: 0, requests: vec![], faults: vec![] };
        let page = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attached = browser.call("Target.attachToTarget", json!({ "targetId": page, "flatten": true }));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({ "url": format!("file://{}", sandbox.path(file).display()) }));
        browser.wait_for("document.readyState === 'complete' && location.protocol === 'file:'");
        browser
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": params });
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            let mut reply: Value = serde_json::from_slice(bytes.strip_suffix(&[0]).expect("chromium ended")).unwrap();
            match reply["method"].as_str() {
                Some("Network.requestWillBeSent") => self.requests.push(reply["params"]["request"]["url"].to_string()),
                Some("Runtime.exceptionThrown") => self.faults.push(reply),
                Some("Page.javascriptDialogOpening") => panic!("the page opened a dialog: {reply}"),
                None if reply["id"] == self.calls => return reply["result"].take(),
                _ => {}
            }
        }
    }

    /// The value of some JavaScript.
    pub fn value(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))["result"]["value"]
            .take()
    }

    /// The visible text of the first element that fits a selector.
    pub fn text(&mut self, selector: &str) -> String {
        self.value(&format!("document.querySelector({}).innerText", json!(selector)))
            .as_str()
            .unwrap_or_default()
            .into()
    }

    pub fn count(&mut self, selector: &str) -> u64 {
        self.value(&format!("document.querySelectorAll({}).length", json!(selector))).as_u64().unwrap()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let start = Instant::now();
        while self.value(condition) != true {
            assert!(start.elapsed() < Duration::from_secs(60), "never {condition}: {:?}", self.faults);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Presses a key for each character. A carriage return is Enter.
    pub fn press(&mut self, keys: &str) {
        for text in keys.chars().map(String::from) {
            let (key, code) = if text == "\r" { ("Enter", 13) } else { (text.as_str(), 0) };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({ "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code });
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    /// Clicks the start of the first element that fits a selector.
    pub fn click(&mut self, selector: &str) {
        let find = format!(
            "{{ const e = document.querySelector({}); e.scrollIntoView({{ block: 'center' }});",
            json!(selector)
        );
        let place = self.value(&format!("{find} const r = e.getClientRects()[0]; [r.x + 3, r.y + r.height / 2] }}"));
        assert!(place.is_array(), "nothing fits {selector}");
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits when its pipe closes.
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
