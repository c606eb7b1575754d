"""Streams in time: late events, signals, pairs across streams, activation, entities and scenes."""

from atomese.learning.temporal.buffer import EventBuffer
from atomese.learning.temporal.cross_stream_pairs import cross_pairs
from atomese.learning.temporal.decay import Activation, Neighbourhood, activation
from atomese.learning.temporal.entity import Entity, EntityLink, add_entities, stored_entities
from atomese.learning.temporal.quantising import Quantiser
from atomese.learning.temporal.scene_atoms import Scene, SceneLink, add_scenes, stored_scenes
from atomese.learning.temporal.scene_finding import pk, scenes

__all__ = [
    "Activation",
    "Entity",
    "EntityLink",
    "EventBuffer",
    "Neighbourhood",
    "Quantiser",
    "Scene",
    "SceneLink",
    "activation",
    "add_entities",
    "add_scenes",
    "cross_pairs",
    "pk",
    "scenes",
    "stored_entities",
    "stored_scenes",
]
