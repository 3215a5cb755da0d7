use super::*;

const WORK: &str = "echo 1 >edited; echo 1 >other; echo 2 >gone; seq 20 >moved; echo 3 >staged
    git init -q sub; (cd sub; save One); save Start; (cd sub; save Two)
    echo 2 >edited; rm gone; mv moved arrived; echo 4 >staged; git add staged
    echo new >fresh; printf '\\0\\r\\n' >blob; ln -s edited link; seq 30000 >long";

fn drift_after(script: &str, folder: &str) -> Vec<String> {
    let inn = Scratch::new(WORK);
    let stored = serde_json::to_string(&inn.state().fingerprint).unwrap();
    inn.sh(script);
    drift(&inn.root.join(folder), &serde_json::from_str(&stored).unwrap(), &[]).unwrap()
}

#[test]
fn staging_committing_and_cloning_are_no_drift() {
    for (script, folder) in [
        ("touch edited other", "."),
        ("git add -A", "."),
        ("echo '<!-- casefile: {} -->' >review.md; save Work; git clone -q . ../clone", "../clone"),
        ("save Work; git clone -q -c core.autocrlf=true . ../clone", "../clone"),
    ] {
        assert_eq!(drift_after(script, folder), [""; 0], "{script}");
    }
}

#[test]
fn drift_is_named() {
    for (script, sentence) in [
        ("echo 3 >edited", "edited differs from what the bundle was made from"),
        ("printf '\\0\\n' >blob", "blob differs from what the bundle was made from"),
        ("ln -sf other link", "link differs from what the bundle was made from"),
        ("cd sub; save Three", "sub differs from what the bundle was made from"),
        ("rm edited", "edited was deleted after the bundle was made"),
        ("echo 2 >other; save More", "other has changes that the bundle does not show"),
        ("touch extra", "extra has changes that the bundle does not show"),
        ("rm other", "other is deleted, and the bundle does not show it"),
        ("git checkout -q edited", "edited lacks the change that the bundle shows"),
        ("git checkout -q gone", "gone lacks the change that the bundle shows"),
        (
            "rm fresh",
            "the tree lacks 1 new file that the bundle shows: removed, or never committed",
        ),
    ] {
        assert_eq!(drift_after(script, "."), [sentence]);
    }
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch() {
    let clone = "save Work; git clone -q --depth 1 \"file://$PWD\" ../clone";
    assert!(drift_after(clone, "../clone")[0].contains("git fetch --unshallow"));
    let deepened = format!("{clone}; git -C ../clone fetch -q --unshallow");
    assert!(drift_after(&deepened, "../clone").is_empty());
}

#[test]
fn the_size_is_bounded_and_one_byte_still_counts() {
    let inn = Scratch::new("save Start; for n in $(seq 64); do echo $n >$n; done");
    assert!(serde_json::to_string(&inn.state().fingerprint).unwrap().len() < 1400);
    inn.sh("echo 65 >65");
    let many = inn.state().fingerprint;
    assert!(drift(&inn.root, &many, &[]).unwrap().is_empty());
    inn.sh("echo 66 >65");
    assert!(drift(&inn.root, &many, &[]).unwrap()[0].contains("65 files then, 65 now"));
}

#[test]
fn the_stored_form_is_stable_and_checked() {
    let inn = Scratch::new("echo 1 >a");
    let stored = serde_json::to_string(&inn.state().fingerprint).unwrap();
    assert_eq!(
        stored,
        r#"{"v":1,"start":null,"count":1,"digest":"4f5642c638ec88c16b3927bc1edc7b88","files":"ca978112:4355a46b"}"#
    );
    for (old, new, complaint) in
        [("null", "\"--output=x\"", "damaged"), (":1,", ":2,", "version 2")]
    {
        let edited = serde_json::from_str(&stored.replacen(old, new, 1)).unwrap();
        assert!(drift(&inn.root, &edited, &[]).unwrap_err().to_string().contains(complaint));
    }
}
