from pydantic import BaseModel, Field


class DashboardSettings(BaseModel, frozen=True, extra="forbid"):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8750, ge=0, le=65535)
    public_url: str = Field(default="", pattern=r"^(https?://[^\s/?#@]+(/[^\s?#]*)?)?$")
    password: str = Field(default="", repr=False)
    public_feeds: list[str] = []
    show_images: bool = False
