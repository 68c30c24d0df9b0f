import pytest
from drawing.outside import chromium, program  # noqa: F401

from fcagraph.mining.mine import mine
from fcagraph.model.context import Context


@pytest.fixture(scope="session")
def awkward():
    """A lattice whose every name means something in some format, and stands alone at its node."""
    attributes = ["<script>", "a_b & 50%", "需要水", "\\N ${x}^~#", "&amp; --"]
    objects = ["</script><b>", '"it\'s" `x`', "青蛙", "\\input{x} ]]>", "x ≥ 3|é"]
    return mine(Context.from_dict({g: [m] for g, m in zip(objects, attributes, strict=True)}))
