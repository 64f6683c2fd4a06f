// The game of ../bounce on Colyseus, with its defaults. It prints its address as `tickwork serve` does.
import { Room, Server } from "@colyseus/core";
import { Encoder, MapSchema, schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const SIZE = 1000;

// Colyseus asks for this once a state outgrows its default buffer.
Encoder.BUFFER_SIZE = Number(process.env.BUFFER_SIZE ?? Encoder.BUFFER_SIZE);

const Entity = schema({ x: "float32", y: "float32", vx: "float32", vy: "float32", hp: "uint8" });
const State = schema({ entities: { map: Entity } });

class Bounce extends Room {
  autoDispose = false;
  seats = 0;

  onCreate({ entities = 50, moving = entities, waiting = false }) {
    this.state = new State();
    this.state.entities = new MapSchema();
    for (let n = 1; n <= entities; n++) {
      const speed = n <= moving ? 100 : 0;
      const entity = new Entity();
      entity.x = Math.random() * SIZE;
      entity.y = Math.random() * SIZE;
      entity.vx = (Math.random() * 2 - 1) * speed;
      entity.vy = (Math.random() * 2 - 1) * speed;
      entity.hp = 100;
      this.state.entities.set(`e${n}`, entity);
    }
    this.onMessage("push", (client, push) => {
      const entity = this.state.entities.get(`e${client.userData.seat}`);
      entity.vx = push.vx;
      entity.vy = push.vy;
    });
    if (!waiting) {
      this.setSimulationInterval((milliseconds) => this.move(milliseconds / 1000), 1000 / 60);
    }
  }

  onJoin(client) {
    client.userData = { seat: ++this.seats };
  }

  move(dt) {
    this.state.entities.forEach((entity) => {
      entity.x += entity.vx * dt;
      entity.y += entity.vy * dt;
      if (entity.x < 0 || entity.x > SIZE) entity.vx = -entity.vx;
      if (entity.y < 0 || entity.y > SIZE) entity.vy = -entity.vy;
    });
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("bounce", Bounce);
await server.listen(0, "127.0.0.1");
console.log(`listening on http://127.0.0.1:${transport.server.address().port}`);
