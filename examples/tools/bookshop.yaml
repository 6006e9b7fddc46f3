openapi: 3.1.0
info: {title: Bookshop, version: "1"}
paths:
  /search:
    get:
      operationId: searchBooks
      summary: Search for books by title
      parameters:
        - {name: query, in: query, required: true, description: Words of the title, schema: {type: string}}
        - {name: sort, in: query, schema: {type: string, enum: [newest, oldest], default: newest}}
      responses:
        "200":
          description: The books that match
          content:
            application/json:
              schema:
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Book"}}
  /books/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getBook
      summary: Get a book's price and author
      responses:
        "200":
          description: The book
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Book"
                  - properties:
                      price: {type: number}
                      writer: {$ref: "#/components/schemas/Author"}
    delete:
      operationId: deleteBook
      summary: Take a book out of the catalogue
      responses:
        "204": {description: It is gone}
  /books/{id}/reviews:
    get:
      operationId: listReviews
      summary: List what readers say in their reviews
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: The reviews
          content:
            application/json:
              schema:
                type: array
                items:
                  properties: {id: {type: integer}, text: {type: string}}
  /authors/{id}:
    get:
      operationId: getAuthor
      summary: Get an author's biography
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: The author
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Author"}
components:
  schemas:
    Book:
      properties: {id: {type: integer}, title: {type: string}}
    Author:
      properties: {id: {type: integer}, biography: {type: string}}
