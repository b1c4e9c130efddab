"""UObject: UnrealEnginePython's methods, each made of the engine's own Blueprint functions."""

from collections.abc import Iterable
from typing import Any, Self, TypeVar

import numpy as np

from tfue.api.scene.errors import SceneError
from tfue.api.scene.geometry import FRotator, FTransform, FVector, RotatorLike, VectorLike
from tfue.api.scene.reflection import Reflected
from tfue.api.scene.structs import FHitResult
from tfue.api.scene.ticks import LOCATION, ROTATION, SCALE, TRANSFORM, VELOCITY
from tfue.api.scene.transforms import move_one, read_one, read_states, refuse_destroyed

_Triple = TypeVar("_Triple", FVector, FRotator)

# Blueprint's traces take a trace type, and these are the two collision channels that have one in every project.
_TRACE_TYPES = {3: "TraceTypeQuery1", 4: "TraceTypeQuery2"}
_USUAL_TRACE: tuple[object, ...] = ("None", False, {}, {}, 0.0)  # It draws nothing, and can hit its own actor.
_CHANNELS = {"ecc_visibility": 3, "visibility": 3, "ecc_camera": 4, "camera": 4}


class UObject(Reflected):
    """A handle to an engine object or class, which does not keep it alive.

    Its Blueprint properties and functions are attributes. Reading waits for the game's next frame, unless onTick has
    brought the value. Writing does not wait. On a component, the methods about an actor act on its owner.
    """

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        """A class that was imported by name equals the class itself."""
        if self is other or not isinstance(other, UObject):
            return self is other
        return self._kind == other._kind == "class" and not (self._id and other._id) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key() if self._kind == "class" else self._id)

    def _key(self) -> str:
        return self._name.lower().removesuffix("_c")

    # Who it is.

    def get_class(self) -> "UObject":
        return self._client().class_of(self) if self._class_id else class_named(self._class_name)

    def is_a(self, uclass: "UObject | str") -> bool:
        uclass, known = _as_class(uclass), self._client().play.is_child_of
        if (key := (self._class_key(), uclass._class_key())) not in known:
            known[key] = _MATH._call("ClassIsChildOf", self.get_class(), uclass)
        return known[key]

    def get_owner(self) -> "UObject":
        """A component's actor. For an actor it is the engine's Owner, which is often None."""
        self._client()
        return self._owner or self._call("GetOwner")

    def get_world(self) -> "UObject":
        return self._client().world or self._client().ask("find", class_named("World"))  # Which says why there is none.

    def get_display_name(self) -> str:
        """In the editor, an actor's label."""
        return _SYSTEM._call("GetDisplayName", self)

    def get_full_name(self) -> str:
        return f"{self._class_name} {_SYSTEM._call('GetPathName', self)}"

    def get_world_delta_seconds(self) -> float:
        """Inside onTick it is that tick's seconds, which may be those of several frames."""
        ticks = self._client().ticks
        return ticks.seconds if ticks.is_inside else float(_STATICS._call("GetWorldDeltaSeconds"))

    def actor_has_tag(self, tag: str) -> bool:
        actor = self._actor()
        if (tags := actor._connection().bindings.tags.get(actor._id)) is None:
            tags = actor.get_property("Tags")
        return tag.lower() in map(str.lower, tags)

    def watch(self, *properties: str) -> None:
        """Has these properties, and its actor's transform and velocity, arrive with each onTick."""
        for name in properties:
            self._check_property(name)
        ticks = self._client().ticks
        if actor := self if self._kind == "actor" else self._owner:
            ticks.pin([actor._id])
        for name in properties:
            ticks.pin([self._id], name)

    def _actor(self) -> "UObject":
        if self._kind not in ("actor", "component"):
            raise SceneError(f"{self._name} is no actor, and no actor's component.")
        if (actor := self if self._kind == "actor" else self.get_owner()) is None:
            raise SceneError(f"{self._name} belongs to no actor.")
        return actor

    # Where it is.

    def get_actor_location(self) -> FVector:
        return FVector(*read_one(self._actor(), LOCATION))

    def get_actor_rotation(self) -> FRotator:
        return FRotator(*read_one(self._actor(), ROTATION))

    def get_actor_scale(self) -> FVector:
        return FVector(*read_one(self._actor(), SCALE))

    def get_actor_velocity(self) -> FVector:
        return FVector(*read_one(self._actor(), VELOCITY))

    def get_actor_transform(self) -> FTransform:
        actor = self._actor()
        return FTransform(refuse_destroyed([actor], read_states(actor._client(), [actor._id], TRANSFORM))[0])

    def get_actor_forward(self) -> FVector:
        return FVector(self.get_actor_rotation().matrix()[0])

    def get_actor_right(self) -> FVector:
        return FVector(self.get_actor_rotation().matrix()[1])

    def get_actor_up(self) -> FVector:
        return FVector(self.get_actor_rotation().matrix()[2])

    def get_actor_bounds(self) -> tuple[FVector, FVector]:
        """The origin and the extent."""
        return self._actor()._call("GetActorBounds", False, False)

    def set_actor_location(self, *location: Any, sweep: bool = False, teleport: bool = False) -> Any:
        """Takes a vector or x, y, z. With `sweep` it stops at what is in the way, waits, and gives (moved, hit)."""
        vector, (sweep, teleport) = _split_arguments(FVector, location, sweep, teleport)
        if sweep:
            return self._actor().call_function("K2_SetActorLocation", vector, True, teleport)
        return move_one(self._actor(), vector)

    def set_actor_rotation(self, *rotation: "float | RotatorLike") -> None:
        """Takes a rotator or roll, pitch, yaw."""
        move_one(self._actor(), None, _split_arguments(FRotator, rotation, False)[0])

    def set_actor_scale(self, *scale: "float | VectorLike") -> None:
        move_one(self._actor(), None, None, _split_arguments(FVector, scale)[0])

    def set_actor_transform(self, transform: FTransform) -> None:
        if not isinstance(transform, FTransform):
            raise TypeError(f"set_actor_transform takes an FTransform, and not {transform!r:.80}.")
        move_one(self._actor(), *np.array(transform).tolist())

    # Movement.

    def add_movement_input(self, direction: VectorLike, scale: float = 1, force: bool = False) -> None:
        """For a pawn, whose movement component uses it in the next frame."""
        self._actor()._hold("AddMovementInput", FVector.of(direction), float(scale), bool(force))

    def add_force(self, force: VectorLike, bone: str = "None", accel_change: bool = False) -> None:
        """On a primitive component, or else on the actor's root."""
        self._body()._hold("AddForce", FVector.of(force), bone or "None", bool(accel_change))

    def add_impulse(self, impulse: VectorLike, bone: str = "None", velocity_change: bool = False) -> None:
        body = self._body()
        self._client().ticks.forget_states([self._actor()._id], [VELOCITY])
        body._call("AddImpulse", FVector.of(impulse), bone or "None", bool(velocity_change))

    def _body(self) -> "UObject":
        if self._kind == "component" and self.is_a("PrimitiveComponent"):
            return self
        actor = self._actor()
        if actor._root is None:  # Asked once, so that a force in each tick waits for nothing.
            actor._root = actor.get_actor_root_component()
        if actor._root is None:
            raise SceneError(f"{actor._name} has no root component to push.")
        return actor._root

    # Components.

    def get_world_location(self) -> FVector:
        """Of a scene component, as are the next four."""
        return self._call("K2_GetComponentLocation")

    def get_world_rotation(self) -> FRotator:
        return self._call("K2_GetComponentRotation")

    def get_forward_vector(self) -> FVector:
        return FVector(self.get_world_rotation().matrix()[0])

    def get_right_vector(self) -> FVector:
        return FVector(self.get_world_rotation().matrix()[1])

    def get_up_vector(self) -> FVector:
        return FVector(self.get_world_rotation().matrix()[2])

    def get_actor_root_component(self) -> "UObject | None":
        return self._actor()._call("K2_GetRootComponent")

    def get_actor_components(self) -> "list[UObject]":
        return self.get_components_by_type("ActorComponent")

    def get_actor_component(self, name: str) -> "UObject | None":
        return _named(self.get_actor_components(), name)

    def get_components_by_type(self, uclass: "UObject | str") -> "list[UObject]":
        return self._actor()._call("K2_GetComponentsByClass", _as_class(uclass))

    def get_component_by_type(self, uclass: "UObject | str") -> "UObject | None":
        return self._actor()._call("GetComponentByClass", _as_class(uclass))

    get_actor_component_by_type = get_component_by_type
    get_actor_components_by_type = get_components_by_type

    # The world.

    def all_actors(self, uclass: "UObject | str" = "Actor") -> "list[UObject]":
        self._client()
        return _STATICS._call("GetAllActorsOfClass", _as_class(uclass))[0]

    def all_actors_with_tag(self, tag: str) -> "list[UObject]":
        self._client()
        return _STATICS._call("GetAllActorsWithTag", tag)[0]

    def find_actor(self, name: str) -> "UObject | None":
        """By the name that `get_name` gives, which in the editor is not always the label."""
        return _named(self.all_actors(), name)

    def find_object(self, name: str) -> "UObject":
        """As `find_actor`, but it raises if there is none."""
        if (actor := self.find_actor(name)) is None:
            raise SceneError(f"There is no actor named {name}.")
        return actor

    def get_player_pawn(self, index: int = 0) -> "UObject | None":
        return _STATICS._call("GetPlayerPawn", index)

    def get_player_controller(self, index: int = 0) -> "UObject | None":
        return _STATICS._call("GetPlayerController", index)

    def actor_spawn(
        self,
        uclass: "UObject | str",
        location: VectorLike = (0, 0, 0),
        rotation: RotatorLike = (0, 0, 0),
        **properties: object,
    ) -> "UObject":
        """The properties are set before the actor begins play."""
        client, transform = self._client(), FTransform(location, rotation)
        return client.decode(client.ask("spawn", _as_class(uclass), transform, properties))

    def actor_destroy(self) -> None:
        actor = self._actor()
        client = actor._client()
        if actor is client.component._owner:  # It ends the play, so no reply would come.
            return client.tell("call", actor, "K2_DestroyActor", [])
        actor.call_function("K2_DestroyActor")
        actor._is_destroyed = True

    def line_trace_single_by_channel(
        self, start: VectorLike, end: VectorLike, channel: int | str = "ECC_Visibility", ignore: Iterable[Self] = ()
    ) -> FHitResult | None:
        """The first thing in the way, which may be the script's own actor unless that is among `ignore`."""
        has_hit, hit = self._trace("LineTraceSingle", start, end, channel, ignore)
        return hit if has_hit else None

    def line_trace_multi_by_channel(
        self, start: VectorLike, end: VectorLike, channel: int | str = "ECC_Visibility", ignore: Iterable[Self] = ()
    ) -> list[FHitResult]:
        """What the line overlaps, up to the first thing that blocks it."""
        return self._trace("LineTraceMulti", start, end, channel, ignore)[1]

    def _trace(self, function: str, start: VectorLike, end: VectorLike, channel: Any, ignore: Iterable[Self]) -> Any:
        self._client()
        kind = _TRACE_TYPES.get(_CHANNELS.get(str(channel).lower(), channel), channel)
        if not str(kind).startswith("TraceTypeQuery"):
            raise ValueError(
                f"A trace's channel is ECC_Visibility, ECC_Camera, or from TraceTypeQuery3 on for a project's own "
                f"trace channels, and not {channel}."
            )
        ignored = [each._actor() for each in ([ignore] if isinstance(ignore, UObject) else ignore)]
        return _SYSTEM._call(function, FVector.of(start), FVector.of(end), kind, False, ignored, *_USUAL_TRACE)


def class_named(name: str) -> UObject:
    """It is looked up when it is used, in whichever play that is."""
    return UObject(name, "class")


_STATICS, _SYSTEM, _MATH = map(class_named, ("GameplayStatics", "KismetSystemLibrary", "KismetMathLibrary"))


def _as_class(uclass: object) -> UObject:
    if isinstance(uclass, str):
        return class_named(uclass)
    if not isinstance(uclass, UObject) or uclass._kind != "class":
        raise TypeError(f"A class or its name is needed, and not {uclass!r:.80}.")
    return uclass


def _named(objects: list[UObject], name: str) -> UObject | None:
    return next((each for each in objects if each._name.lower() == name.lower()), None)


def _split_arguments(
    kind: type[_Triple], arguments: tuple[Any, ...], *options: bool
) -> tuple[_Triple, tuple[bool, ...]]:
    """The value that the arguments begin with, whole or as three numbers, and the options with those that follow."""
    is_whole = bool(arguments) and hasattr(arguments[0], "__len__") and getattr(arguments[0], "shape", None) != ()
    rest: tuple[Any, ...] = arguments[1 if is_whole else 3 :]
    value = kind.of(arguments[0] if is_whole else arguments[:3])
    if len(rest) > len(options):
        raise TypeError(f"At most {len(options)} more arguments can follow the {kind.__name__}, not {len(rest)}.")
    return value, (*map(bool, rest), *options[len(rest) :])
