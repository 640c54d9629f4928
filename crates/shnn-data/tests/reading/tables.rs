use crate::common::{read, roles, seeded};
use proptest::prelude::*;
use shnn_data::{Pairs, Preview, Roles, read_pairs, read_points, write_pairs};
use shnn_dynamics::States;

#[test]
fn tables_as_people_save_them_read_like_the_clean_one() {
    for text in [
        "p,q\n1.5,-2\n0.25,3\n",
        "\u{feff}P,Q\r\n1.5,-2\r\n0.25,3",
        "p,q\r1.5,-2\r0.25,3\r",
        "q;p\n-2;1,5\n3;0,25\n",
        "p\tq\n\n1.5\t−2\n\t\n2.5e-1\t+3\n",
        "Run 3, Monday\n\n\"p (kg m/s)\", \"q [m]\"\n1.5, -2\n,\n0.25, 3\n",
        "# p q\n1.5   -2\n# a remark\n0.25  3\n",
        "# p q\n1.5,-2\n0.25,3\n",
        "p,q\n(m/s),(m)\n\"1,5\",-2\n\"0,25\",3\n",
        ",note,q,p\n0,\"one, two\",-2,1.5\n1,three,3,0.25\n",
        "p,q,\n1.5,-2,\np,q,\n0.25,3,\n",
    ] {
        let loaded = read_points(text.as_bytes(), 2).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((loaded.data.values(), loaded.skipped), (&[1.5, -2.0, 0.25, 3.0][..], 0), "{text:?}");
    }
}

#[test]
fn rows_with_empty_or_nan_cells_are_skipped_and_counted() {
    let loaded = read_points(b"p,q\n1,\nNaN,2\n3,4\n", 2).unwrap();
    assert_eq!((loaded.data.values(), loaded.skipped), (&[3.0, 4.0][..], 2));
}

#[test]
fn a_last_line_that_may_be_a_damaged_row_is_counted() {
    for text in ["p,q\n3,4\n5", "p,q\n3,4\nfive,6\n"] {
        let loaded = read_points(text.as_bytes(), 2).unwrap();
        assert_eq!((loaded.data.values(), loaded.skipped), (&[3.0, 4.0][..], 1));
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (text, expected) in [
        ("h,p,q,p_next,q_next\n.1,1,2,3,4\n\n.1,1,two,3,4\n", "line 4: `two` in column `q`"),
        ("h,p,q,p_next,q_next\nabout .1,1,2,3,4\n.1,1,2,3,4\n", "line 2: `about .1`"),
        ("h,p,q,p_next,q_next\n.1,1,inf,3,4\n", "line 2: `inf`"),
        ("h,p,q,p_next,q_next\n.1,1,2,3,4\n.1,1,2\n.1,1,2,3,4\n", "line 3 has 3 cells"),
        ("h,p,q,p_next,q_next\n0,1,1,5,2,3,4\n", "line 2 has 7 cells"),
        ("h;p;q;p_next;q_next\n0,1;1.234;2;3;4\n", "line 2: `0,1` is ambiguous"),
        ("h,p,q,p_next,q_next\n.1,1,2,3,4\n.1,1,2,3,4\n.2,1,2,3,4\n", "line 4 has h = 0.2"),
        ("h,p,q,p_next,q_next\n-1,1,2,3,4\n", "line 2: h is -1"),
        ("p,q,p_next,q_next\n1,2,3,4\n", "no column `h`"),
        ("h,p,q,p_next\n.1,1,2,3\n", "no column `q_next`"),
        ("h,p (a),P (b),q,p_next,q_next\n.1,1,1,2,3,4\n", "two columns"),
        ("h,p1,p99\n.1,1,2\n", "limit of 32"),
        (".1,1,2,3,4\n", "no header"),
        ("h,p,q,p_next,q_next\n.1,1,2,3,4\n#DIV/0!,1,2,3,4\n", "line 3: `#DIV/0!`"),
        ("h,p,q,p_next,q_next\n.1,1,,3,4\n", "such as in column `q`"),
        ("h,p,q,p_next,q_next\n", "no complete row"),
        ("h\0,\0p\0", "no text"),
    ] {
        let message = read_pairs(text.as_bytes(), None).unwrap_err().to_string();
        assert!(message.contains(expected), "{text:?}: {message}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn written_pairs_read_back_exactly(
        dof in 1..12usize,
        h in 1e-9..1e9,
        numbers in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL | prop::num::f64::ZERO, 132),
    ) {
        let part = |numbers: &[f64]| States::new(2 * dof, numbers[..6 * dof].to_vec());
        let (pairs, mut bytes) = (Pairs { h, starts: part(&numbers), ends: part(&numbers[66..]) }, Vec::new());
        write_pairs(&mut bytes, &pairs).unwrap();
        prop_assert_eq!(read_pairs(&bytes, None).unwrap().data, pairs);
    }

    #[test]
    fn any_lines_give_finite_states_or_an_error(
        text in "((t|p|q|Run 1: t|\\(s\\)|°|NA|[0-9]|[0-9]\\.5|1:00:0[0-9]|2024-01-0[1-9]|#|\"|)[,,,, ;\t\n\n]){0,60}",
        by_number: bool,
    ) {
        let roles = if by_number { roles("1", "2", "3") } else { Roles::default() };
        prop_assert!(!Preview::new(text.as_bytes(), &roles).is_ok_and(|preview| preview.names.is_empty()));
        if let Ok(recording) = read(&[text.as_bytes()], &roles, &[]) {
            prop_assert!(recording.states().values().iter().all(|value| value.is_finite()));
        }
    }

    #[test]
    fn any_text_gives_finite_points_or_an_error(text in "(p,q\n)?[pq0-9eE.,;\"#( \t\r\n−-]{0,60}") {
        if let Ok(loaded) = read_points(text.as_bytes(), 2) {
            prop_assert!(!loaded.data.is_empty() && loaded.data.values().iter().all(|value| value.is_finite()));
        }
    }
}
