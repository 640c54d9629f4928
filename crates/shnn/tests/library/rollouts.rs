use shnn::output_times;

#[test]
fn the_last_row_is_at_the_duration() {
    assert_eq!(output_times(1.0, 0.4).unwrap(), [0.4, 0.8, 1.0]);
    assert_eq!(output_times(0.3, 0.1).unwrap(), [0.1, 0.2, 0.3]);
    assert_eq!(output_times(2.1, 0.3).unwrap().len(), 7);
    assert_eq!(output_times(0.0, 0.1).unwrap(), [0.0; 0]);
}
