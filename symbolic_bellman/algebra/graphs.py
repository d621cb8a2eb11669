"""Reachability in directed graphs whose nodes are 0, 1, 2, ..."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

Graph = Sequence[Iterable[int]]


def components(graph: Graph) -> list[list[int]]:
    """Strongly connected components, each after all that it can reach (path-based search)."""
    unseen, done = -1, len(graph)
    position = [unseen] * len(graph)
    found: list[list[int]] = []
    path: list[int] = []
    starts: list[int] = []
    frames = [(unseen, iter(range(len(graph))))]
    while frames:
        node, successors = frames[-1]
        for successor in successors:
            if position[successor] == unseen:
                position[successor] = len(path)
                starts.append(len(path))
                path.append(successor)
                frames.append((successor, iter(graph[successor])))
                break
            while starts and starts[-1] > position[successor]:
                starts.pop()
        else:
            frames.pop()
            if frames and starts[-1] == position[node]:
                start = starts.pop()
                found.append(path[start:])
                del path[start:]
                for member in found[-1]:
                    position[member] = done
    return found


def reaching(graph: Graph, targets: Iterable[int]) -> set[int]:
    """The nodes with a path to a target, the targets included."""
    predecessors: list[list[int]] = [[] for _ in graph]
    for node, successors in enumerate(graph):
        for successor in successors:
            predecessors[successor].append(node)
    seen = set(targets)
    frontier = list(seen)
    while frontier:
        fresh = set(predecessors[frontier.pop()]) - seen
        seen |= fresh
        frontier.extend(fresh)
    return seen


def closed_classes(graph: Graph, parts: Sequence[list[int]] = ()) -> list[list[int]]:
    """The components that no edge leaves. `parts` are all the components, if they are known."""
    return [part for part in parts or components(graph) if _is_closed(graph, part)]


def _is_closed(graph: Graph, part: list[int]) -> bool:
    inside = set(part)
    return all(map(inside.issuperset, map(graph.__getitem__, part)))
