"""Any of the game's enums, by its name. An entry is the string of its name, which is how enums travel."""


class EnumNames:
    """`ECollisionChannel.ECC_Visibility` is "ECC_Visibility". The game checks it when it is used."""

    def __getattr__(self, name: str) -> str:
        if name.startswith("_"):
            raise AttributeError(name)
        return name


def __getattr__(name: str) -> EnumNames:
    if name.startswith("_"):
        raise AttributeError(name)
    return EnumNames()
