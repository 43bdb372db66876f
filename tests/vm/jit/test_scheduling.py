import random

import pytest

from shaderlab.ops.lanes import Primitive
from shaderlab.types import FLOAT
from shaderlab.vm.jit.llvm.scheduling import schedule
from shaderlab.vm.jit.ssa.graph import Graph
from shaderlab.vm.jit.ssa.nodes import Kind


def given(graph):
    return graph.pinned(Kind.GIVEN, FLOAT)


@pytest.mark.parametrize("seed", range(30))
def test_each_part_comes_once_and_after_its_operands(seed):
    generator, graph = random.Random(seed), Graph()
    values, parts = [given(graph), given(graph)], {}
    for _ in range(generator.randrange(120)):
        kind = generator.choice([Primitive.ADD, Primitive.DIV, Primitive.BITCAST])
        args = tuple(generator.choices(values[-12:], k=1 if kind is Primitive.BITCAST else 2))
        values.append(node := graph.pinned(kind, FLOAT, args))
        parts[node] = max(generator.choice([1, 1, 1, 4]), *(parts.get(arg, 1) for arg in args))

    done = set()
    for node, part in schedule(list(parts), parts):
        assert (node, part) not in done
        assert all((arg, part % parts[arg]) in done for arg in node.args if arg in parts)
        done.add((node, part))
    assert len(done) == sum(parts.values())


def test_the_parts_of_a_long_chain_overlap_but_are_not_in_step():
    graph = Graph()
    chain = [given(graph)]
    for _ in range(100):
        chain.append(graph.pinned(Primitive.MUL, FLOAT, (chain[-1], chain[-1])))
    order = list(schedule(chain[1:], dict.fromkeys(chain[1:], 4)))
    assert order.index((chain[1], 3)) < order.index((chain[50], 0))
    assert order.index((chain[5], 0)) < order.index((chain[1], 3))
