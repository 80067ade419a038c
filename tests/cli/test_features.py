import json


def test_flags_that_steer_the_choice(run, table):
    def found(*flags):
        return json.loads(run("features", table, "-c", "a,b,twice", "--json", *flags).out)

    assert sorted(found()["names"]) == ["a", "b"]
    assert found("--keep", "twice")["names"] == ["twice", "b"]
    assert len(found("--count", "1")["names"]) == 1
    assert "--min-explained must be a share" in run("features", table, "--min-explained", "80").err
