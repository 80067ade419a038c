//! The convex hull of points in the plane, by the monotone chain.

/// The hull's vertices, anticlockwise.
pub(crate) fn convex_hull(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let mut hull: Vec<[f64; 2]> = Vec::new();
    for _side in ["lower", "upper"] {
        let start = hull.len();
        for &next in &points {
            while let [.., a, b] = hull[start..]
                && (b[0] - a[0]) * (next[1] - a[1]) <= (b[1] - a[1]) * (next[0] - a[0])
            {
                hull.pop();
            }
            hull.push(next);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inner_points_and_those_on_a_side_are_no_vertices() {
        let points = vec![[1.0, 1.0], [0.0, 4.0], [2.0, 0.0], [0.0, 0.0], [4.0, 0.0]];
        assert_eq!(convex_hull(points), [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]);
    }
}
