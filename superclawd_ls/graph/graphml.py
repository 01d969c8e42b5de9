"""The graph as GraphML, for Gephi, Cytoscape and networkx."""

import io
import itertools
import re

import networkx as nx
from msgspec.structs import asdict

from superclawd_ls.graph.picture import Picture

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(picture: Picture) -> str:
    graph = nx.MultiGraph(name=_xml_safe(picture.title))
    for position, entity in enumerate(picture.entities):
        fields = asdict(entity)
        label = _xml_safe(fields.pop("text"))
        graph.add_node(f"entity-{position}", type="entity", label=label, **fields)
    for memory in picture.memories:
        graph.add_node(
            memory.id,
            type="memory",
            label=_xml_safe(memory.title),
            text=_xml_safe(memory.text),
            topic=memory.topic,
            topic_name=_xml_safe(picture.topics.get(memory.topic, "")),
            subtopic=memory.subtopic,
            subtopic_name=_xml_safe(picture.topics.get(memory.subtopic, "")),
        )

    numbers = itertools.count()

    def add_edge(one: str, other: str, **data: object) -> None:
        graph.add_edge(one, other, f"edge-{next(numbers)}", **data)  # an id must be unique

    memories = [memory.id for memory in picture.memories]
    entities = [f"entity-{position}" for position in range(len(picture.entities))]
    for names, group in ((memories, picture.links), (entities, picture.co_occurrences)):
        for edge in group:
            shared = _xml_safe(", ".join(picture.entities[each].text for each in edge.shared))
            add_edge(
                names[edge.one], names[edge.other], type=edge.type, weight=edge.score, shared=shared
            )
    for memory in picture.memories:
        for position in memory.entities:
            add_edge(memory.id, entities[position], type="mention")
    output = io.BytesIO()
    nx.write_graphml_xml(graph, output, named_key_ids=True)
    return output.getvalue().decode()


def _xml_safe(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
