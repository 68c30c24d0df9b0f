"""Which cells are missing is stored with the objects, and not in the `:Context` node that every query reads."""


def test_missing_cells_are_stored_with_their_objects_through_every_write(db, tmp_path):
    (tmp_path / "a.csv").write_text("id,fever,km\np,yes,1\nq,?,2\nr,no,\ns,?,3\n")
    (tmp_path / "b.csv").write_text("id,fever,km\np,?,1\nq,no,2\n")

    def missing():
        return [scale["missing"] for scale in db["t"].context().scales]

    db.load(tmp_path / "a.csv", "t", scale="auto")
    assert missing() == [["q", "s"], ["r"]]
    assert '"s"' not in db["t"].cypher("MATCH (c:Context) RETURN c.scales AS scales")[0]["scales"]
    db.update("t", tmp_path / "b.csv")
    assert missing() == [["p", "s"], ["r"]]
    assert db["t"].check() == []
